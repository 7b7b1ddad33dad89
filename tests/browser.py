"""A real Chromium, for the tests of our HTML pages."""

import contextlib
import shutil

import pytest
from selenium import webdriver


@contextlib.contextmanager
def chromium():
    if not shutil.which("chromedriver"):
        pytest.skip("Chromium is not installed, and only root can install it")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # The sandbox does not start for root, which CI is. No name resolves, so nothing is fetched.
    for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument("--window-size=1100,900")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        yield browser
