"""What a visitor does on a page."""

PHONE = {"width": 375, "height": 667}
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def names(page):
    return page.locator("#personas .card:not([hidden])").evaluate_all("cards => cards.map(card => card.dataset.name)")


def command(place, index=-1):
    """A command that is in view, as its copy button copies it."""
    place.locator("pre:visible + button").nth(index).click()
    return place.page.evaluate("navigator.clipboard.readText()")


def box_labels(place):
    """What stands at the top of each command in view, but for those that install the tool."""
    labels = "boxes => boxes.map(box => getComputedStyle(box, '::before').content)"
    boxes = place.locator("pre.command:not([data-tool]):visible")
    return {label.replace('"', "").replace("  ", " ") for label in boxes.evaluate_all(labels)}


def choose(place, label, value):
    place.get_by_label(label).locator("visible=true").first.select_option(value)


def choose_host(page, host):
    choose(page, "Your host", host)


def download(link, folder):
    with link.page.expect_download() as event:
        link.click()
    event.value.save_as(path := folder / event.value.suggested_filename)
    return path
