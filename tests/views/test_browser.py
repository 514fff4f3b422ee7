"""The pages in headless Chromium. Every test also fails on a console error or a request to another host."""

import re
import signal
import socket
import subprocess
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import psutil
import pytest
from conftest import COMMAND
from msgspec import structs
from playwright.sync_api import expect, sync_playwright
from tools import AWKWARD, awkward_instance, program

import lowerbounds
from lowerbounds.views.text import printable

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    problems, requests = [], []
    page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert not problems
    assert {urlsplit(url).hostname for url in requests} <= {None, "127.0.0.1"}


@pytest.fixture
def view(page, tmp_path):
    def open_page(source, fragment=""):
        lowerbounds.show(source, tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri() + fragment)
        expect(page.locator("#position")).not_to_be_empty()

    return open_page


@pytest.fixture
def served(tmp_path):
    arguments = [COMMAND, "play", "star:k=3", "--web", "--trace", "game.json"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


def positives(page):
    return set(page.locator(".nodes .on title").all_text_contents())


def test_stepping_through_a_trace(page, view):
    trace = lowerbounds.attack("left-first", "replicated-stars:n=3", gamma="9/10").trace
    view(trace)
    mistakes, weight = 0, 0.0
    for number, (each, classifier) in enumerate(zip(trace.rounds, trace.classifiers(), strict=True), 1):
        page.click("#next") if number % 2 else page.keyboard.press("ArrowRight")
        expect(page.locator("#position")).to_have_text(f"Round {number} of {len(trace.rounds)}")
        mistakes += (each.observed in classifier) != each.label
        assert positives(page) == classifier
        assert page.inner_text("#mistakes") == str(mistakes)
        assert f"label {each.label} at {each.observed}" in page.inner_text("#seen")
        assert f"The agent at {each.agent} " in page.inner_text("#happened")
        assert page.inner_text("#says") == trace.annotations.cases[each.case]
        assert float(page.locator(".nodes text").nth(1).text_content()) == pytest.approx(weight, abs=0.0051)
        weight = 0.9 * weight + ("L1" in classifier)
    assert page.locator(".chip:not(.out)").all_inner_texts() == ["h1 ★"]
    expect(page).to_have_url(re.compile(f"#round={number}$"))

    page.keyboard.press("l")
    expect(page.locator("#happened")).to_be_hidden()
    page.keyboard.press("Home")
    expect(page.locator(".chip:not(.out)")).to_have_count(3)
    page.select_option("#speed", "50")
    page.click("#play")
    expect(page.locator("#position")).to_contain_text(f"Round {number} ")
    expect(page.locator("#play")).to_have_text("Play")


def test_a_loop_is_marked_and_the_claim_is_shown_on_a_phone(page, view):
    page.set_viewport_size({"width": 360, "height": 700})
    trace = lowerbounds.verify("halving", "star:k=3", claim="2*H").trace
    view(trace, f"#round={trace.loop}")
    expect(page.locator("#looping")).to_be_hidden()
    page.click("#next")
    expect(page.locator("#looping")).to_be_visible()
    assert page.inner_text("#bounds") == "guarantee 2 · claim 2*H = 2*3 = 6"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_thousand_nodes_and_ten_thousand_rounds(page, view, tmp_path):
    trace = lowerbounds.attack("halving", "star:k=999", rounds=10_000).trace
    view(trace, "#round=9876")
    assert (tmp_path / "page.html").stat().st_size < 1_000_000
    expect(page.locator("#position")).to_have_text("Round 9,876 of 10,000")
    assert page.inner_text("#mistakes") == f"{sum(trace.mistakes_by_round()[:9876]):,}"
    page.click("#slider")
    expect(page.locator("#position")).to_have_text(re.compile(r"Round (4,9|5,0)\d\d of"))
    width = page.locator("#canvas svg").bounding_box()["width"]
    page.click("#zoom-in")
    assert page.locator("#canvas svg").bounding_box()["width"] == pytest.approx(2 * width, abs=1)


def test_names_stay_text(page, view, write):
    trace = lowerbounds.verify("conservative", write("awkward.json", awkward_instance())).trace
    told = structs.replace(trace.annotations, cases={"<u>": "</script><u>"}, claim="<u>", title="</title><u>")
    rounds = [structs.replace(each, case="<u>") for each in trace.rounds]
    view(structs.replace(trace, learner="</script><u>", rounds=rounds, annotations=told), "#round=1")
    assert page.locator(".nodes text").all_text_contents() == list(map(printable, AWKWARD))
    assert page.inner_text("h1") == page.title() == "</script><u> on </title><u>"
    assert page.inner_text("#says") == "</script><u>"
    assert page.locator("u, i").count() == 0


def test_the_lesson_and_the_notebook_frame_hold_a_working_viewer(page, tmp_path):
    lesson = lowerbounds.explain("layered-clique", tmp_path / "lesson.html")
    page.goto((tmp_path / "lesson.html").as_uri())
    assert page.locator(".rows tbody tr").count() == 4
    page.click("#next")
    expect(page.locator("#case")).to_have_text(lesson.trace.rounds[0].case)

    page.goto("about:blank")
    page.set_content(lesson.trace._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.locator("#position")).to_have_text("Start")
    frame.locator("#last").click()
    expect(frame.locator("#case")).to_have_text(lesson.trace.rounds[-1].case)


def test_a_whole_game_by_clicking(page, served, cli, tmp_path):
    process, url = served
    page.goto(url)

    def click(*names, then):
        for name in names:
            page.get_by_role("checkbox", name=name).click()
        page.click("#submit")
        expect(page.locator("#position")).to_have_text(then)

    expect(page.locator("#message")).to_contain_text("forces 2 mistakes")
    click("x0", then="Round 2")
    expect(page.locator("#case")).to_have_text("positive centre")
    expect(page.locator("#truth")).to_be_hidden()
    page.click("#undo")
    expect(page.locator("#position")).to_have_text("Round 1")
    click("x2", then="Round 2")
    assert page.locator(".chip.out").all_inner_texts() == ["x2"]
    page.click("#hint")
    expect(page.locator("#message")).to_contain_text("at most 1 more mistake")
    page.click("#clear")
    click("x3", then="Game over")
    expect(page.locator("#message")).to_contain_text("The target is x1")
    expect(page.locator("#message")).to_contain_text("The true agents were x2, x3")

    expect(page.locator(".marks path.truth")).to_have_count(1)

    with page.expect_download() as download:
        page.click("text=Save the trace")
    assert download.value.path().read_bytes() == (tmp_path / "game.json").read_bytes()
    assert cli("check", "game.json", "--json").json["mistakes"] == 2
    page.click("text=Step through it")
    expect(page.locator("h1")).to_have_text("you on Star(k=3)")
    process.send_signal(signal.SIGTERM)
    assert "2 mistakes in 2 rounds" in process.communicate(timeout=60)[0] and process.returncode == 0


def test_keys_work_after_the_mouse(page, view, served):
    view(lowerbounds.attack("conservative", "star:k=9"))
    page.click("text=Learner's view")
    page.keyboard.press("Space")
    expect(page.locator("#position")).to_contain_text("Round")
    expect(page.locator("#blind")).to_be_checked()

    page.goto(served[1])
    expect(page.locator("#rules")).to_have_attribute("open", "")
    page.click("#clear")
    page.get_by_role("checkbox", name="x2").click()
    page.keyboard.press("Enter")
    expect(page.locator(".chip.out")).to_have_text("x2")
    page.click("text=The rules")
    expect(page.get_by_text("The adversary breaks ties")).to_be_visible()


def test_no_button_covers_a_large_picture(page, view):
    view(lowerbounds.attack("left-first", "replicated-stars:n=40", gamma="9/10"))
    picture = page.locator("#canvas").bounding_box()
    assert picture["x"] + picture["width"] <= page.locator("#zoom").bounding_box()["x"]


def test_the_server_answers_only_at_its_own_address(served):
    process, url = served
    listening = psutil.Process(process.pid).net_connections("inet")
    assert [(each.laddr.ip, each.family) for each in listening] == [("127.0.0.1", socket.AF_INET)]
    origin = f"http://{urlsplit(url).netloc}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for address, body, code in [
        (f"{origin}/", None, 404),
        (f"{origin}/act", b'{"action": "submit"}', 404),
        (urllib.request.Request(f"{url}act", headers={"Origin": "null"}), b'{"action": "submit"}', 403),
        (f"{url}act", b"{", 400),
        (f"{url}act", b'{"action": "submit", "positives": [4]}', 400),
    ]:
        with pytest.raises(urllib.error.HTTPError) as refusal:
            direct.open(address, body, timeout=60)
        assert refusal.value.code == code
    assert b'"rounds": 0' in direct.open(f"{url}act", b'{"action": "look"}', timeout=60).read()
