import re

from playwright.sync_api import expect

# The text of the page outside code and typeset formulas.
PROSE = """() => {
  const copy = document.querySelector("article.bd-article").cloneNode(true);
  copy.querySelectorAll("pre, code, script, mjx-container").forEach(e => e.remove());
  return copy.textContent;
}"""

# The least contrast ratio between a formula or label and what is behind it.
LEAST_CONTRAST = """() => {
  const parse = colour => colour.match(/[\\d.]+/g).map(Number);
  const light = colour => parse(colour).slice(0, 3)
    .map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = e => {
    const colour = getComputedStyle(e).backgroundColor;
    return (parse(colour)[3] ?? 1) > 0.5 ? colour : behind(e.parentElement);
  };
  const wanted = "mjx-container, .widget-label, .widget-html p, figcaption p, td";
  return Math.min(21, ...[...document.querySelectorAll(wanted)].map(e => {
    const [a, b] = [light(getComputedStyle(e).color), light(behind(e))];
    return Math.max(a / b, b / a);
  }));
}"""

# Figures whose corner is not opaque white, or that a filter recolours.
DIM_FIGURES = """() => [...document.querySelectorAll("article img")].filter(image => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.drawImage(image, 0, 0);
  const white = pen.getImageData(0, 0, 1, 1).data.every(value => value > 245);
  return !white || getComputedStyle(image).filter !== "none";
}).map(image => image.alt)"""

# Whatever sticks out of the page, unless something around it scrolls.
STICKING_OUT = """() => [...document.querySelectorAll(
  "article :is(p, img, table, pre, mjx-math, dt)"
)].filter(e => {
    for (let box = e.parentElement; box.tagName !== "ARTICLE"; box = box.parentElement)
      if (getComputedStyle(box).overflowX === "auto") return false;
    return e.getBoundingClientRect().right > innerWidth + 1;
  }).map(e => e.outerHTML.slice(0, 300))"""


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2


def test_formulas_sliders_and_solutions_work(visit, page_name):
    tab = visit(page_name)
    assert tab.locator("mjx-merror, .math:not(:has(mjx-container))").count() == 0
    assert tab.locator("mjx-mtext[style*='color: red']").count() == 0  # unknown macros
    assert not re.findall(
        r"\\[a-zA-Z]+|\$\S*[_^{]|\{(?:ref|eq|cite)", tab.evaluate(PROSE)
    )

    for widget in tab.locator(".widget-vbox").all():
        handle, picture = widget.get_by_role("slider"), widget.locator("img:visible")
        assert abs(middle(picture) - middle(widget)) < 5
        handle.focus()
        tab.keyboard.press("Home")
        last = int(float(handle.get_attribute("aria-valuemax")))
        assert last >= 2
        for frame in range(last):
            expect(handle).to_have_attribute("aria-valuenow", f"{frame}.0")
            tab.wait_for_timeout(30)
            before = picture.get_attribute("src")
            assert len(picture.get_attribute("alt")) > 20
            tab.keyboard.press("ArrowRight")
            expect(picture).not_to_have_attribute("src", before)

    solutions = tab.locator(".solution").all()
    assert len(solutions) == tab.locator(".exercise").count()
    for solution in solutions:
        folded = solution.bounding_box()["height"]
        solution.locator(".admonition-title button").first.press("Enter")
        expect(solution).not_to_have_class(re.compile("toggle-hidden"))
        assert solution.bounding_box()["height"] > folded + 20


def test_a_phone_in_dark_mode(visit, page_name):
    tab = visit(page_name, width=390, scheme="dark")
    tab.evaluate(
        """document.querySelectorAll(".toggle-hidden")
           .forEach(e => e.classList.remove("toggle-hidden"))"""
    )
    assert tab.evaluate("document.documentElement.dataset.theme") == "dark"
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    assert tab.evaluate(STICKING_OUT) == []
    assert tab.evaluate(DIM_FIGURES) == []
    assert tab.evaluate(LEAST_CONTRAST) >= 4.5

    link = (
        tab.locator(".bd-sidebar-primary").get_by_text("Online gradient descent").first
    )
    expect(link).not_to_be_in_viewport()
    tab.locator(".primary-toggle:visible").click()
    link.scroll_into_view_if_needed()
    expect(link).to_be_in_viewport()


def test_search_finds_the_pessimistic_set(visit):
    tab = visit("book/index.html")
    tab.locator(".search-button__button:visible").first.click()
    tab.locator("input[type=search]:visible").fill("pessimistic set")
    tab.keyboard.press("Enter")
    expect(tab.locator("ul.search a[href*='03-sets']").first).to_be_visible(
        timeout=30_000
    )
