"""What a launch link opens in Binder: JupyterLab, after postBuild has set it up."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from assignments import notebooks

ROOT = Path(__file__).parents[2]
PATIENCE = 180_000
BLANK, SOLVED = notebooks.load_all()[:2]
ERRORS = "[data-mime-type='application/vnd.jupyter.stderr']"


def launch_path(assignment):
    return f"assignments/release/{assignment.name}/{assignment.name}.ipynb"


def fill_in(path, assignment):
    """Type the model's code into a released notebook, as a student would."""
    notebook = nbformat.read(path, 4)
    answers = {part.name: part.source for part in assignment.of_kind("answer")}
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    notebook.cells.append(nbformat.v4.new_code_cell("print('The' + ' end.')"))
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Serve a copy, since JupyterLab saves what it runs. Yields a path's address."""
    home, copy = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("repository")
    for folder in "book", "assignments/release":
        shutil.copytree(ROOT / folder, copy / folder)
    fill_in(copy / launch_path(SOLVED), SOLVED)
    programs, token = Path(sys.executable).parent, secrets.token_hex()
    settings = os.environ | {
        "HOME": str(home),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }
    assert "jupytext-config set-default-viewer" in (ROOT / "postBuild").read_text()
    subprocess.run(["jupytext-config", "set-default-viewer"], env=settings, check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "jupyter-lab",
        "--allow-root",
        "--no-browser",
        "--ip=127.0.0.1",
        f"--port={port}",
    ]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen(
        command, cwd=copy, env=settings | {"JUPYTER_TOKEN": token}
    )
    try:
        for _ in range(600):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield (
            lambda path: f"http://127.0.0.1:{port}/lab/tree/{path}?token={token}&reset"
        )
    finally:
        server.terminate()
        server.wait()


def run_all(browser, url):
    tab = browser.new_page(viewport={"width": 1300, "height": 20_000})
    tab.route(
        lambda address: not address.startswith("http://127.0.0.1"), lambda r: r.abort()
    )
    tab.goto(url)
    expect(tab.locator("#jp-main-statusbar")).to_contain_text(
        "| Idle", timeout=PATIENCE
    )
    tab.get_by_role("menuitem", name="Run", exact=True).click()
    tab.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    return tab


def test_a_chapter_runs_and_its_slider_moves(browser, lab):
    tab = run_all(browser, lab("book/online/01-regret.md"))
    expect(tab.locator(".jp-OutputArea", has_text="lemma 0.577")).to_be_attached(
        timeout=PATIENCE
    )
    assert tab.locator(ERRORS).count() == 0
    picture = tab.locator(".widget-vbox img:visible")
    expect(picture).to_have_attribute(
        "alt", "The past costs, the new cost and the action in round 2."
    )
    tab.locator(".noUi-handle").press("ArrowRight")
    expect(picture).to_have_attribute(
        "alt", "The past costs, the new cost and the action in round 3."
    )


def test_a_blank_assignment_runs_up_to_its_first_task(browser, lab):
    tab = run_all(browser, lab(launch_path(BLANK)))
    error = tab.locator(ERRORS).first
    expect(error).to_contain_text("NotImplementedError", timeout=PATIENCE)


def test_a_solved_assignment_passes_every_check(browser, lab):
    tab = run_all(browser, lab(launch_path(SOLVED)))
    outputs = tab.locator(".jp-OutputArea")
    expect(outputs.filter(has_text="The end.")).to_be_attached(timeout=PATIENCE)
    assert tab.locator(ERRORS).count() == 0
    assert outputs.filter(has_text="Passed.").count() == len(SOLVED.of_kind("check"))
