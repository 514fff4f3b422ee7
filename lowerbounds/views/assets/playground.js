// Sends the clicked nodes to the engine, and shows its answer.
let state = null;
let chosen = new Set();
let queue = Promise.resolve();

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
  repaint();
  showRound(state.frame);
  picture.querySelector(".marks").insertAdjacentHTML("beforeend", state.stars ?? "");
  showHypotheses(state.ruledOut, state.rounds, state.frame?.node ?? 0, state.target);
  $("headline").textContent = state.headline;
  $("message").textContent = state.message;
  $("position").textContent = state.over ? "Game over" : `Round ${state.rounds + 1}`;
  $("after").hidden = !state.over;
  for (const id of ["submit", "clear", "hint", "reveal"]) $(id).disabled = state.over;
  $("undo").disabled = $("restart").disabled = !state.rounds && !state.over;
}

// Requests go one at a time, in the order of the clicks.
function send(action) {
  const body = JSON.stringify({ action, positives: [...chosen] });
  queue = queue.then(async () => {
    try {
      const response = await fetch("act", { method: "POST", body });
      show(await response.json());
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
for (const id of ["submit", "hint", "undo", "restart", "reveal"]) $(id).onclick = () => send(id);
const buttons = { Enter: "submit", c: "clear", h: "hint", u: "undo" };
onKeys(Object.fromEntries(Object.entries(buttons).map(([key, id]) => [key, () => $(id).click()])));
send("look");
