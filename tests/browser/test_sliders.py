"""A slider's picture comes from the page where it can, and is always the kernel's picture."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect
from servers import serving, wait_for_kernel

CELLS = [
    "import time\nfrom pathlib import Path\nfrom lsq_course import figures, methods\nscale = 1",
    "figures.step_size(lambda *arguments: scale * methods.gradient_descent(*arguments))",
    "while not Path('go').exists(): time.sleep(0.05)",
    "scale = 0.5",
]
SEEN = """figure => [...figure.querySelectorAll('.lsq-marks')]
  .filter(svg => svg.checkVisibility({opacityProperty: true})).map(svg => svg.outerHTML)"""
DRAWN = "figure => [...figure.querySelectorAll('.lsq-drawn .lsq-marks')].map(svg => svg.outerHTML)"


def test_pictures_drawn_ahead(page, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = new_notebook(cells=list(map(new_code_cell, CELLS)), metadata=kernel)
    nbformat.write(notebook, tmp_path / "figure.ipynb")
    with serving("lab", ".", cwd=tmp_path, home=tmp_path / "home") as address:
        page.goto(address.replace("/?", "/lab/tree/figure.ipynb?"))
        cells, figure = page.locator(".jp-CodeCell"), page.locator(".lsq-live")
        wait_for_kernel(page, cells.first)

        def run(index):
            cells.nth(index).locator(".cm-content").click()
            page.keyboard.press("Control+Enter")

        def press(slider, key):
            figure.locator(".noUi-handle").nth(slider).press(key)

        def settles_on(factor):
            expect(figure).to_contain_text(f"at most {factor}")
            same = f"f => String(({SEEN})(f)) === String(({DRAWN})(f))"
            page.wait_for_function(same, arg=figure.element_handle())
            return figure.evaluate(SEEN)

        run(1)
        expect(figure.locator(".lsq-deck-1 .lsq-ahead").first).to_be_attached()
        start = settles_on("0.944")

        run(2)  # the kernel is busy until we say so
        press(0, "ArrowRight")
        without_kernel = figure.evaluate(SEEN)
        (tmp_path / "go").touch()
        assert start != without_kernel == settles_on("0.942")

        press(1, "ArrowRight")
        settles_on("0.963")
        press(1, "ArrowLeft")
        press(0, "ArrowLeft")
        assert settles_on("0.944") == start

        run(3)
        expect(cells.nth(3).locator(".jp-InputPrompt")).to_contain_text("4")
        press(0, "ArrowRight")
        assert settles_on("0.942") != without_kernel

        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Restart Kernel…", exact=True).click()
        with page.expect_response(lambda response: "/restart" in response.url):
            page.get_by_role("button", name="Confirm Kernel Restart").click()
        wait_for_kernel(page, cells.first)
        expect(page.locator(".lsq-alive > .lsq-live")).to_have_css("opacity", "0.4")
