"""A real JupyterLab on loopback, in a real Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

PATIENCE = 180  # seconds; a first run compiles the kernels
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # By default, cells that are out of sight are not in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def _configure(home):
    for name, values in SETTINGS.items():
        file = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    return {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
    }


def _port(process, home):
    """The port that the server chose, once it has written that down."""
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        if any(home.glob("runtime/jpserver-*-open.html")):
            return json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())["port"]
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


@contextmanager
def server(home):
    """Serve `home/notebooks`. Yields a function from a notebook's name to its address."""
    (home / "notebooks").mkdir()
    token = secrets.token_hex(16)
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--LabApp.expose_app_in_browser=True"),
        "--LabApp.extension_manager=readonly",
        f"--ServerApp.root_dir={home / 'notebooks'}",
    ]
    environment = {**os.environ, **_configure(home), "JUPYTER_TOKEN": token}
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        port = _port(process, home)
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/{name}?reset&token={token}"
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextmanager
def chromium():
    """The Chromium on the PATH."""
    from playwright.sync_api import expect, sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if (program := next(found, None)) is None:
        raise RuntimeError("The browser tests need chromium on the PATH.")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def write_notebook(home, name, *cells):
    """Save a notebook of code `cells` where the server finds it."""
    import nbformat

    kernel = {"kernelspec": {"name": "python3", "display_name": "python3"}}
    cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), home / "notebooks" / name
    )


def run_all(browser, address, width=1300, height=1400):
    """A page on which the notebook at `address` has been run from top to bottom."""
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(1000 * PATIENCE)
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("jupyterapp.shell.collapseLeft()")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    return page
