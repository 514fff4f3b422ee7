// Puts a round on the page. Everything that it shows was worked out by the engine.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
// At this scale a node is large enough to tap, and its name to read.
const LEAST_SCALE = 0.92;
// The second drawing, if there is one, is for a screen on which the first would be too small.
const drawings = [...$("canvas").children];
const drawing = drawings.length > 1 && drawings[0].viewBox.baseVal.width * LEAST_SCALE > $("picture").clientWidth ? 1 : 0;
const picture = drawings[drawing];
$("canvas").replaceChildren(picture);
const nodes = [...picture.querySelector(".nodes").children];
const MOST_CHIPS = 40;

function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text ?? "", className: className ?? "" });
}

const weightLabels = nodes.map((node) => node.querySelector(".weight"));
const painted = nodes.map(() => ({}));

function paint(index, positive, weight) {
  const old = painted[index];
  if (old.positive !== positive) nodes[index].classList.toggle("on", positive);
  if (weightLabels[index] && old.weight !== weight) weightLabels[index].textContent = weight;
  painted[index] = { positive, weight };
}

function light(indices) {
  for (const node of picture.querySelectorAll(".lit")) node.classList.remove("lit");
  for (const index of indices) nodes[index].classList.add("lit");
  picture.querySelector(".nodes").classList.toggle("lighting", indices.length > 0);
}

function lightOnHover(target, indices) {
  target.addEventListener("pointerenter", () => light(indices()));
  target.addEventListener("pointerleave", () => light([]));
}

function showRound(frame) {
  for (const card of document.querySelectorAll(".round")) card.hidden = !frame;
  $("rules").open = !frame;
  picture.querySelector(".marks").innerHTML = frame?.marks[drawing] ?? "";
  $("mistakes").textContent = (frame?.mistakes ?? 0).toLocaleString("en");
  $("noun").textContent = frame?.mistakes === 1 ? "mistake" : "mistakes";
  for (const id of ["outcome", "seen", "happened", "case", "says", "learnt"]) $(id).textContent = frame?.[id] ?? "";
  if (!frame) return;
  $("outcome").className = frame.mistake ? "wrong" : "";
  $("why").hidden = !frame.case;
  $("truth").hidden = !frame.happened;
  $("options").replaceChildren(
    ...(frame.options ?? []).map(([name, weight, share, remark]) => {
      const row = element("tr");
      row.append(...[name, weight, "", remark].map((text) => element("td", text)));
      row.children[2].appendChild(element("div")).style.width = `${100 * share}%`;
      return row;
    }),
  );
  follow(frame.node);
}

// `ruledOut` lists [round, copy, hypotheses]. Of a large class, those that just went and the first survivors are shown.
function showHypotheses(ruledOut, round, node, target) {
  const copy = Math.floor(node / data.size);
  const gone = new Map();
  for (const [when, where, numbers] of ruledOut) {
    if (when <= round && where === copy) for (const number of numbers) gone.set(number, when);
  }
  let numbers = [...data.hypotheses.keys()];
  let more = 0;
  if (numbers.length > MOST_CHIPS) {
    const left = numbers.filter((number) => !gone.has(number));
    more = Math.max(0, left.length - MOST_CHIPS / 2);
    numbers = [...numbers.filter((number) => gone.get(number) === round).slice(0, 4), ...left.slice(0, MOST_CHIPS / 2)];
  }
  light([]);
  $("hypotheses").replaceChildren(
    ...numbers.map((number) => {
      const state = !gone.has(number) ? "" : gone.get(number) === round ? "out now" : "out";
      const chip = element("span", data.hypotheses[number], `chip ${state}`);
      if (target?.[copy] === number) chip.append(element("span", " ★", "truth"));
      if (data.positives) lightOnHover(chip, () => data.positives[number].map((index) => index + copy * data.size));
      return chip;
    }),
    more ? `and ${more.toLocaleString("en")} more` : "",
  );
}

let zoom = 1;
let followed = null;

function fit() {
  const { width, height } = picture.viewBox.baseVal;
  $("canvas").style.setProperty("--shape", height / width);
  $("canvas").style.setProperty("--tallest", data.small ? `${Math.max(LEAST_SCALE * height + 4, Math.min(1.3 * height, 380))}px` : "48dvh");
  const { offsetWidth, offsetHeight } = $("canvas");
  const fitting = Math.min((offsetWidth - 2) / width, (offsetHeight - 2) / height, 3.5);
  const whole = Math.max(data.small ? LEAST_SCALE : 0, fitting);
  picture.setAttribute("width", width * whole * zoom);
  picture.setAttribute("height", height * whole * zoom);
  picture.style.setProperty("--tags", 1 / Math.min(zoom, data.emphasis));
  $("zoom-out").disabled = zoom === 1;
  $("zoom-in").disabled = whole * zoom >= 2;
  $("zoom").hidden = zoom === 1 && whole >= 0.9;
}

function follow(index) {
  followed = index;
  const [node, canvas] = [nodes[index].getBoundingClientRect(), $("canvas").getBoundingClientRect()];
  if (node.left < canvas.left || node.right > canvas.right || node.top < canvas.top || node.bottom > canvas.bottom) {
    $("canvas").scrollBy(
      node.x + node.width / 2 - canvas.x - canvas.width / 2,
      node.y + node.height / 2 - canvas.y - canvas.height / 2,
    );
  }
}

function magnify(factor) {
  zoom = Math.max(1, zoom * factor);
  fit();
  if (followed !== null) follow(followed);
}

// Keys leave alone what the focused control does with them itself. Below a lesson's text, a key brings the stage into
// view, but one that scrolls a page goes on scrolling until the stage is there.
function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const pressing = [" ", "Enter"].includes(event.key) && event.target.matches("button, a, summary, [type=checkbox], [role]");
    const away = $("stage").getBoundingClientRect().top > innerHeight / 2;
    const scrolling = away && [" ", "PageUp", "PageDown", "Home", "End"].includes(event.key);
    const action = actions[event.key];
    if (!action || pressing || scrolling || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (away) $("stage").scrollIntoView();
    action();
  });
}

// A control that was used with the pointer gives up the focus. It would take the next Enter, Space or arrow for itself.
let pointing = false;
document.addEventListener("pointerdown", () => (pointing = true));
document.addEventListener("keydown", () => (pointing = false));
$("stage").addEventListener("change", (event) => pointing && event.target.blur());
$("stage").addEventListener("click", (event) => pointing && event.target.closest("button, summary")?.blur());

$("bounds").textContent = data.bounds.join(" · ");
$("zoom-in").onclick = () => magnify(2);
$("zoom-out").onclick = () => magnify(0.5);
onKeys({ "+": () => $("zoom-in").click(), "-": () => $("zoom-out").click() });
new ResizeObserver(fit).observe($("canvas"), { box: "border-box" });
fit();
