// Steps through a trace. Round 0 is the board before the first round.
let round = 0;
let timer = null;
let pendingAddress = null;
const unpacked = new Map();

function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpack([frames, changes]) {
  const cells = new Int32Array(await inflate(changes).arrayBuffer());
  for (let index = nodes.length; index < cells.length; index++) cells[index] += cells[index - nodes.length];
  return { frames: await inflate(frames).json(), cells };
}

function chunk(number) {
  if (!unpacked.has(number)) {
    if (unpacked.size > 8) unpacked.clear();
    unpacked.set(number, unpack(data.chunks[number]));
  }
  return unpacked.get(number);
}

async function go(wanted) {
  const mine = (round = Math.max(0, Math.min(data.rounds, wanted)));
  const row = (mine - 1) % data.span;
  const { frames, cells } = mine ? await chunk(Math.floor((mine - 1) / data.span)) : {};
  if (mine !== round) return;
  const frame = frames?.[row];
  nodes.forEach((_, index) => {
    const cell = frame ? cells[row * nodes.length + index] : 0;
    paint(index, Boolean(cell & 1), (cell >> 1) / 100);
  });
  showRound(frame);
  showHypotheses(data.ruledOut, round, frame?.node ?? 0, data.target);
  if (!frame) $("learnt").append(element("span", data.opening, "truth"));
  const total = data.rounds.toLocaleString("en");
  $("position").textContent = round ? `Round ${round.toLocaleString("en")} of ${total}` : "Start";
  $("looping").hidden = data.loop === null || round <= data.loop;
  $("slider").value = round;
  $("cursor").style.left = `${(100 * round) / (data.rounds || 1)}%`;
  $("mistake").disabled = !data.errors.includes("1", round);
  remember();
}

// Browsers limit how often the address may change, so a run of steps is written once. A notebook's frame has no address.
function remember() {
  clearTimeout(pendingAddress);
  if (location.protocol === "about:" || addressed() === round) return;
  pendingAddress = setTimeout(() => history.replaceState(null, "", `#round=${round}`), 60);
}

function addressed() {
  return Number(/round=(\d+)/.exec(location.hash)?.[1] ?? 0);
}

function pause() {
  clearInterval(timer);
  timer = null;
  $("play").textContent = "Play";
}

function play() {
  pause();
  const speed = Number($("speed").value);
  const stride = Math.ceil(speed / 10);
  const advance = () => {
    if (round < data.rounds) go(round + stride);
    else if (data.loop !== null) go(data.loop + 1);
    if (round === data.rounds && data.loop === null) pause();
  };
  timer = setInterval(advance, (1500 * stride) / speed);
  $("play").textContent = "Pause";
  if (round === data.rounds && data.loop === null) go(0);
  else advance();
}

function jump(wanted) {
  pause();
  go(wanted);
}

const leap = Math.max(10, Math.round(data.rounds / 20));
$("first").onclick = () => jump(0);
$("back").onclick = () => jump(round - 1);
$("next").onclick = () => jump(round + 1);
$("last").onclick = () => jump(data.rounds);
$("mistake").onclick = () => jump(data.errors.indexOf("1", round) + 1 || round);
$("play").onclick = () => (timer ? pause() : play());
$("speed").onchange = () => timer && play();
$("slider").oninput = () => jump(Number($("slider").value));
$("blind").onchange = () => $("stage").classList.toggle("blind", $("blind").checked);
const buttons = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last", " ": "play", m: "mistake", l: "blind" };
onKeys({
  ...Object.fromEntries(Object.entries(buttons).map(([key, id]) => [key, () => $(id).click()])),
  // A presenter's remote sends these, so they step one round.
  PageUp: () => jump(round - 1),
  PageDown: () => jump(round + 1),
  "[": () => jump(round - leap),
  "]": () => jump(round + leap),
});
if (data.neighbours) {
  nodes.forEach((node, index) => {
    const first = index - (index % data.size);
    lightOnHover(node, () => data.neighbours[index - first].map((neighbour) => first + neighbour));
  });
}
addEventListener("hashchange", () => jump(addressed()));
go(addressed());
