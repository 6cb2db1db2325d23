"""A notebook open in JupyterLab, in headless Chromium."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import Locator, sync_playwright

from tests.servers import CHROMIUM_NAMES, CHROMIUM_OPTIONS, serving, wait_for_kernel


@contextlib.contextmanager
def notebook_of(setup: str, cells: list[str]) -> Iterator[Callable[[int], Locator]]:
    """Runs `setup`. Yields a function that starts one of the cells, and returns its output area."""
    chromium = next(filter(None, map(shutil.which, CHROMIUM_NAMES)))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = new_notebook(cells=list(map(new_code_cell, [setup, *cells])), metadata=kernel)
        nbformat.write(notebook, folder / "timing.ipynb")
        with serving("lab", ".", cwd=folder, home=folder / "home") as address:
            browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
            page = browser.new_page(viewport={"width": 1300, "height": 1000})
            page.goto(address.replace("/?", "/lab/tree/timing.ipynb?"))
            wait_for_kernel(page, page.locator(".jp-CodeCell").first)

            def run(index: int) -> Locator:
                cell = page.locator(".jp-CodeCell").nth(index + 1)
                cell.locator(".cm-content").click()
                page.keyboard.press("Control+Enter")
                return cell.locator(".jp-Cell-outputArea")

            yield run
