"""Use the explorer's page in a browser."""

import csv
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import distcomp

MARKUP = "<img src=x onerror=alert(1)>"


class Page:
    """Each action waits for its answer."""

    def __init__(self, page):
        self.page = page

    def after(self, action):
        self.page.evaluate("document.getElementById('answer').ariaBusy = null")
        action()
        self.page.wait_for_selector('#answer[aria-busy="false"]', state="attached")
        return self.page.inner_text("#answer")

    def ask(self, text, field="#text"):
        self.page.fill(field, text)
        return self.after(lambda: self.page.press(field, "Enter"))

    def click(self, selector):
        return self.after(self.page.locator(selector).first.click)

    def choose(self, field, value):
        return self.after(lambda: self.page.select_option(field, value))

    def open(self, **question):
        return self.after(
            lambda: self.page.evaluate("to => location.hash = to", urlencode(question))
        )

    def lines(self):
        """The left context, the match and the right context of each line."""
        parts = (self.texts(f".kwic td.{part}") for part in ("left", "match", "right"))
        return list(zip(*parts, strict=True))

    def boxes(self, selector):
        edges = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
        return self.page.locator(selector).evaluate_all(edges)

    def fits(self):
        """Whether neither the page nor a part of it must be scrolled sideways."""
        parts = self.page.locator("html, section")
        return parts.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")

    def saved(self):
        with self.page.expect_download() as saving:
            self.page.click("button.quiet")
        with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def column(self, name):
        return self.texts(f'.columns section:has(h2:text-is("{name}")) a.key')


@contextmanager
def visiting(browser):
    """Fails the test if the page asks another server, throws, or shows a dialog."""
    trouble = []

    def start(run, width=1200, **options):
        url = stack.enter_context(distcomp.explore(run, port=0, **options)).url
        page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 800}))
        page.set_default_timeout(15_000)
        page.on("request", lambda sent: sent.url.startswith(url) or trouble.append(sent.url))
        page.on("response", lambda got: got.status < 500 or trouble.append(got.url))
        page.on("console", lambda said: "status of 4" in said.text or trouble.append(said.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        page.wait_for_selector('#answer[aria-busy="false"]')
        return Page(page)

    with ExitStack() as stack:
        yield start
    assert trouble == []
