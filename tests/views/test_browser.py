"""The pages in headless Chromium. Every test also fails on a console error or a request to another host."""

import re
import signal
import socket
import subprocess
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import networkx as nx
import psutil
import pytest
from conftest import COMMAND
from msgspec import structs
from playwright.sync_api import expect, sync_playwright
from tools import AWKWARD, awkward_instance, program

import lowerbounds
from lowerbounds.api.catalogue import constructions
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
        assert float(page.locator(".nodes .weight").first.text_content()) == pytest.approx(weight, abs=0.0051)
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
    assert page.locator(".case").count() == 4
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
    expect(page.locator("h1")).to_have_text("you on star:k=3")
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


def test_a_stale_tab_plays_nothing_and_catches_up(page, browser, served):
    page.goto(served[1])
    expect(page.locator("#position")).to_have_text("Round 1")
    other = browser.new_page()  # in a context of its own, so that it cannot tell the first page of its move
    other.goto(served[1])
    expect(other.locator("#position")).to_have_text("Round 1")
    other.get_by_role("checkbox", name="x2").click()
    other.click("#submit")
    expect(other.locator("#headline")).to_have_text("Round 1: 1 mistake.")

    page.get_by_role("checkbox", name="x3").click()
    page.evaluate("document.getElementById('submit').click(); document.getElementById('submit').click()")
    expect(page.locator("#headline")).to_have_text("This page was out of date")
    page.click("#hint")
    expect(page.locator("#headline")).to_have_text("Hint")
    assert (page.inner_text("#position"), page.locator(".chip.out").all_inner_texts()) == ("Round 2", ["x2"])

    other.close()


def test_enter_right_after_a_hint_plays_the_hint(page, served, tmp_path):
    page.goto(served[1])
    expect(page.locator("#position")).to_have_text("Round 1")
    page.get_by_role("checkbox", name="x0").click()
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))"
    page.evaluate(f"for (const key of ['h', 'Enter']) {press}")
    expect(page.locator("#position")).to_have_text("Round 2")
    [played] = lowerbounds.read_trace(tmp_path / "game.json").rounds
    assert set(played.added) == lowerbounds.play("star:k=3").hint().nodes


def test_a_lost_game_is_reviewed_and_can_be_taken_up_again(page, served):
    page.goto(served[1])
    expect(page.locator("#position")).to_have_text("Round 1")
    for number, names in enumerate([["x1"], ["x1"], ["x2"]], 2):
        for name in names:
            page.get_by_role("checkbox", name=name).click()
        page.click("#submit")
        expect(page.locator("#position")).to_have_text(f"Round {number}" if number < 4 else "Game over")
    expect(page.locator("#review")).to_contain_text("You made 3 mistakes. This adversary forces 2.")
    expect(page.locator("#review")).to_contain_text("Round 2 was the first to cost too much")
    page.click("#retry")
    expect(page.locator("#position")).to_have_text("Round 2")
    assert positives(page) and positives(page) <= {"x2", "x3"}


def test_keys_work_in_the_speed_menu_and_at_the_top_of_a_lesson(page, view, tmp_path):
    view(lowerbounds.attack("conservative", "star:k=9"))
    page.focus("#speed")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_text("Round 1 of 8")
    page.keyboard.press("End")
    expect(page.locator("#position")).to_have_text("Round 8 of 8")
    expect(page.locator("#speed")).to_have_value("1")

    lowerbounds.explain("star", tmp_path / "lesson.html")
    page.goto((tmp_path / "lesson.html").as_uri())
    expect(page.locator("#position")).to_have_text("Start")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_contain_text("Round 1 of")
    expect(page.locator("#position")).to_be_in_viewport()


def test_pointing_at_a_term_or_a_case_shows_it(page, tmp_path):
    lesson = lowerbounds.explain("replicated-stars", tmp_path / "lesson.html")
    page.goto((tmp_path / "lesson.html").as_uri())
    page.hover("#terms .card:has-text('Out-degree')")
    assert page.locator("#terms svg:visible .lit title").all_text_contents() == ["L1", "B1", "R1"]
    assert "min(n−1,K(γ))" in page.locator(".lead math").text_content()
    for number, case in enumerate(lesson.lesson.cases):
        page.locator(".case").nth(number).hover()
        first = [each.case for each in lesson.trace.rounds].index(case.name) + 1
        expect(page.locator("#cases figcaption")).to_contain_text(f"Round {first}.")
    page.click("text=Step on from here")
    expect(page.locator("#case")).to_have_text(case.name)
    expect(page.locator("#position")).to_be_in_viewport()


SCREENS = {"phone": {"width": 360, "height": 740}, "projector": {"width": 1280, "height": 720}}
MEASURES = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const box = (each) => each.getBoundingClientRect();
  const texts = shown("svg text");
  const inner = ({ left, right, top, bottom, height }) => [left, right, top + height / 8, bottom - height / 8];
  const meet = ([a, b, c, d], [e, f, g, h]) => a < f && e < b && c < h && g < d;
  const overlapping = texts.flatMap((one, index) =>
    texts.slice(0, index).filter((other) => meet(inner(box(one)), inner(box(other))))
      .map((other) => one.textContent + "/" + other.textContent));
  const size = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
  const spilling = shown(".nodes > g").filter((node) =>
    [...node.querySelectorAll("text")].some((text) => box(text).width > box(node.querySelector("ellipse")).width));
  const targets = shown("button, select, summary, nav label, .button, #slider, [tabindex], #canvas .nodes ellipse");
  const brightness = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((x) => (x / 255) ** 2.2)
    .reduce((sum, x, index) => sum + x * [0.2126, 0.7152, 0.0722][index], 0.05);
  const contrast = (node) => {
    const [one, other] = ["text", "ellipse"].map((part) => brightness(getComputedStyle(node.querySelector(part)).fill));
    return Math.max(one / other, other / one);
  };
  return {
    overlapping,
    spilling: spilling.length,
    text: Math.min(...texts.map(size)),
    target: Math.min(...targets.flatMap((each) => [box(each).width, box(each).height])),
    contrast: Math.min(...shown(".nodes > g").map(contrast)),
    page: document.documentElement.scrollWidth - innerWidth,
    cut: Math.max(...shown("#canvas, .pictures").map((each) => each.scrollWidth - each.clientWidth)),
  };
}"""


def assert_legible(page):
    found = page.evaluate(MEASURES)
    assert not found["overlapping"] and not found["spilling"] and found["page"] <= 0 and found["cut"] <= 1, found
    assert found["text"] >= 11 and found["target"] >= 43.5 and found["contrast"] >= 4.5, found


@pytest.mark.parametrize("name", constructions())
def test_every_lesson_can_be_read_and_tapped(page, tmp_path, name):
    lesson = lowerbounds.explain(name, tmp_path / "lesson.html")
    for size in SCREENS.values():
        page.set_viewport_size(size)
        page.goto("about:blank")
        page.goto((tmp_path / "lesson.html").as_uri())
        for number in range(1, min(len(lesson.trace.rounds), 8) + 1):
            page.emulate_media(color_scheme="dark" if number % 2 else "light")
            page.keyboard.press("ArrowRight")
            expect(page.locator("#position")).to_contain_text(f"Round {number} ")
            assert_legible(page)


@pytest.mark.parametrize("screen", SCREENS)
def test_the_game_can_be_read_and_tapped(page, served, screen):
    page.set_viewport_size(SCREENS[screen])
    page.goto(served[1])
    expect(page.locator("#headline")).to_have_text("Your move")
    assert_legible(page)


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("shape", [nx.path_graph(6), nx.star_graph(5)], ids=["path", "star"])
def test_long_names_are_wrapped_whole_and_fill_the_picture(page, view, screen, shape):
    names = [
        f"Applicant with {each} degree"
        for each in ("no", "a bachelor's", "a master's", "a doctor's", "a law", "an art")
    ]
    graph = nx.relabel_nodes(shape, dict(enumerate(names)))
    page.set_viewport_size(SCREENS[screen])
    view(lowerbounds.verify("conservative", graph, hypotheses=[{name} for name in names[1:]]), "#round=1")
    assert page.locator(".nodes text").all_text_contents() == names
    assert_legible(page)
    picture, canvas = (page.locator(each).bounding_box() for each in ("#canvas svg", "#canvas"))
    assert picture["width"] * picture["height"] > 0.45 * canvas["width"] * canvas["height"]
