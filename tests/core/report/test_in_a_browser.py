import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from street import steady, street, walker

import tectum
from scenes import save_picture, save_video, spot
from tectum import Clock, Event, Events, node

NAME = '<b>&".mp4'


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("needs Chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    page.close()
    assert not faults


def broken_pictures(page):
    return page.evaluate(
        """async () => {
          const pictures = [...document.images];
          pictures.forEach((picture) => (picture.loading = "eager"));
          const loads = await Promise.allSettled(pictures.map((picture) => picture.decode()));
          return loads.filter((load) => load.status !== "fulfilled").length;
        }"""
    )


def test_a_clip_plays_the_slider_filters_and_a_name_stays_text(page):
    odd = [walker(12, y=0.2), walker(24.4, colour=(250, 70, 60))]
    outcome = tectum.run("novelty", save_video(NAME, street([*steady(32), *odd], 32), 10), "out")
    page.goto(outcome.report.absolute().as_uri())
    assert NAME in page.locator(".event").first.inner_text() and broken_pictures(page) == 0
    assert page.locator(".event:visible").count() == 2
    page.keyboard.press("j")
    page.wait_for_function("document.querySelector('.event video').currentTime > 0.3")
    page.keyboard.press("ArrowRight")
    assert page.evaluate("document.activeElement === document.querySelectorAll('.event')[1]")
    page.locator("#threshold").press("End")
    assert page.locator(".event:visible").count() == 1 and page.inner_text("#count") == "1"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Three events, of which the best two have clips."""
    folder = tmp_path_factory.mktemp("report")
    passes = [walker(1), walker(9, colour=(250, 70, 60)), walker(17, speed=0.6)]
    video = save_video(folder / "a.mp4", street(passes, 22), 10)
    return tectum.run("novelty", video, folder / "out", clips=2).report


def test_one_clip_plays_at_a_time_and_the_last_shows_its_poster_again(page, report):
    page.goto(report.as_uri())
    first, second = page.locator(".event video").all()
    first.click()
    page.wait_for_function("document.querySelector('.event video').currentTime > 0.2")
    second.evaluate("video => video.play()")
    state = first.evaluate("video => [video.paused, video.played.length, video.controls]")
    assert state == [True, 0, False]


def test_only_an_event_with_a_clip_invites_a_click(page, report, clip):
    page.goto(report.as_uri())
    badges = "cards => cards.map((card) => getComputedStyle(card, '::before').content)"
    assert page.locator(".event").evaluate_all(badges) == ['"▶"', '"▶"', "none"]
    page.goto(tectum.run("novelty", clip, "out", clips=0).report.absolute().as_uri())
    assert "Click" not in page.inner_text("#controls")


def test_stronger_marks_lie_on_top(page, report):
    page.goto(report.as_uri())
    scores = page.locator(".mark").evaluate_all("all => all.map((one) => +one.dataset.score)")
    assert len(set(scores)) == 3 and scores == sorted(scores)


def test_the_list_follows_the_slider_after_back(page, report):
    page.goto(report.as_uri())
    page.locator("#threshold").press("End")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_function("count.textContent === '1' && threshold.value > threshold.min")
    assert page.locator(".event:visible").count() == 1


def test_a_page_without_its_folder_says_so(page, report):
    page.goto(report.as_uri(), wait_until="networkidle")
    assert page.locator("#pictureless").is_hidden()
    page.goto(Path(shutil.copy(report, "alone.html")).absolute().as_uri())
    page.wait_for_selector("#pictureless")
    assert "report_files" in page.inner_text("#pictureless")


def test_a_charts_labels_can_be_read_on_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report.as_uri())
    assert page.locator("svg text").first.bounding_box()["height"] >= 9


def test_the_page_holds_five_thousand_events(page, clip):
    @node("many.events")
    def many(clock: Clock) -> Events:
        scores = range(clock.frame * 50, clock.frame * 50 + 50) if clock.frame < 100 else ()
        return [Event(clock.time, clock.time, s, (0, 0, 1, 1), ("odd",)) for s in scores]

    graph = {
        "inputs": {"image": "Image"},
        "nodes": {"e": {"use": "many.events"}},
        "outputs": {"events": "e"},
    }
    page.goto(tectum.run(graph, clip, "out", clips=1).report.absolute().as_uri())
    page.evaluate("threshold.value = 4000; threshold.dispatchEvent(new Event('input'))")
    assert page.locator(".event").count() == 5000 and page.inner_text("#count") == "1000"


@pytest.mark.parametrize("truth", ["fix.csv", None])
def test_a_comparison_shows_its_maps_and_charts(page, truth):
    for n in range(3):
        save_picture(f"in/{n}.png", spot(0.2 + 0.2 * n))
    Path("fix.csv").write_text("image,x,y\n" + "".join(f"{n},{32 + 32 * n},72\n" for n in range(3)))
    found = tectum.compare("itti", "in", "out", against="burlone-saliency", truth=truth)
    page.goto(found.report.absolute().as_uri())
    assert page.locator("img").count() == 9 and broken_pictures(page) == 0
    assert "Agreement" in page.inner_text("body") and page.locator("svg").count() == 2 * bool(truth)
    page.locator("img").first.click()
    assert page.locator("#enlarged img").bounding_box()["width"] > 600


def test_no_page_scrolls_sideways_on_a_phone(page, clip):
    picture = save_picture("a_folder_with_a_name_that_is_much_too_long_for_a_phone/0.png", spot())
    Path("fix.csv").write_text("image,x,y\n0,48,72\n")
    vary = {
        "fusion": ["fusion.max_normalized", "fusion.sum"],
        "blur.sigma": [0.1, 0.2, 0.3, 0.4, 0.5],
    }
    reports = [
        tectum.compare("itti", picture, "a", vary=vary, truth="fix.csv").report,
        tectum.run("saliency", picture, "b").report,
        tectum.run("novelty", clip, "c").report,
    ]
    page.set_viewport_size({"width": 360, "height": 700})
    for report in reports:
        page.goto(report.absolute().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
