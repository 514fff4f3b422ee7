// Sends the clicked nodes to the engine, and shows its answer.
let state = null;
let chosen = new Set();
let queue = Promise.resolve();
// How often this page has found that the game went on elsewhere.
let surprises = 0;
const otherTabs = new BroadcastChannel(location.pathname);

function repaint() {
  nodes.forEach((node, index) => {
    paint(index, chosen.has(index), state.weights?.[index]);
    node.setAttribute("aria-checked", chosen.has(index));
  });
}

function choose(indices) {
  if (!state || state.over) return;
  chosen = new Set(indices);
  repaint();
}

function show(next) {
  state = next;
  chosen = new Set(state.positives);
  $("notice").classList.toggle("right", state.right);
  $("review").replaceChildren(...(state.review ?? []).map((line) => element("p", line)));
  $("retry").hidden = !state.retry;
  $("retry").textContent = `Back to round ${state.retry}, with the better move`;
  $("repeat").hidden = !state.repeats;
  repaint();
  showRound(state.frame);
  picture.querySelector(".marks").insertAdjacentHTML("beforeend", state.stars?.[drawing] ?? "");
  showHypotheses(state.ruledOut, state.rounds, state.frame?.node ?? 0, state.target);
  $("headline").textContent = $("verdict").textContent = state.headline;
  $("message").textContent = state.message;
  $("position").textContent = state.over ? "Game over" : `Round ${state.rounds + 1}`;
  $("after").hidden = !state.over;
  if (state.over) $("notice").scrollIntoView({ block: "nearest" });
  for (const id of ["submit", "repeat", "clear", "hint", "reveal"]) $(id).disabled = state.over;
  $("undo").disabled = $("restart").disabled = !state.rounds && !state.over;
}

// Requests go one at a time, in the order of the clicks. Each takes the board as the one before it left it, so Enter
// after a hint plays the hint. One that was asked for before the page caught up is dropped.
function send(action) {
  const asked = surprises;
  queue = queue.then(async () => {
    if (asked !== surprises && action !== "look") return;
    try {
      const body = JSON.stringify({ action, positives: [...chosen], position: state?.position });
      const next = await (await fetch("act", { method: "POST", body })).json();
      surprises += next.stale;
      if (action !== "look" && !next.stale) otherTabs.postMessage("moved");
      if (action !== "look" || next.position !== state?.position) show(next);
    } catch {
      $("headline").textContent = "No answer";
      $("message").textContent = "The game has stopped. Start `lowerbounds play --web` again.";
    }
  });
}

nodes.forEach((node, index) => {
  const toggle = () => choose(chosen.has(index) ? [...chosen].filter((other) => other !== index) : [...chosen, index]);
  node.setAttribute("role", "checkbox");
  node.setAttribute("tabindex", 0);
  node.addEventListener("click", toggle);
  node.addEventListener("pointerdown", (event) => event.preventDefault());
  node.addEventListener("keydown", (event) => {
    if (event.key === " ") toggle();
    else if (event.key === "Enter") $("submit").click();
    else return;
    event.preventDefault();
  });
});
$("clear").onclick = () => choose([]);
for (const id of ["submit", "repeat", "hint", "undo", "restart", "reveal", "retry"]) $(id).onclick = () => send(id);
const buttons = { Enter: "submit", r: "repeat", c: "clear", h: "hint", u: "undo" };
onKeys(Object.fromEntries(Object.entries(buttons).map(([key, id]) => [key, () => $(id).click()])));
send("look");
otherTabs.onmessage = () => send("look");
document.addEventListener("visibilitychange", () => document.hidden || send("look"));
