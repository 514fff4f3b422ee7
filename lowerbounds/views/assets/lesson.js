// Shows what is pointed at in the picture beside it. On a phone the picture comes under what was tapped.
const onPhone = matchMedia("(max-width: 48rem)");

// Keeps the first drawing that can be read at the figure's width, and makes it as large as fits.
function fitPictures(figure) {
  const holder = figure.querySelector(".pictures");
  if (!holder) return;
  const all = [...holder.children];
  const kept = all.find((each) => each.viewBox.baseVal.width * LEAST_SCALE <= holder.clientWidth) ?? all.at(-1);
  const { width, height } = kept.viewBox.baseVal;
  const fitting = Math.min(holder.clientWidth / width, (0.6 * innerHeight) / height, 2);
  const scale = Math.max(data.small ? LEAST_SCALE : 0, fitting);
  for (const each of all) each.style.display = each === kept ? "" : "none";
  kept.setAttribute("width", width * scale);
  kept.setAttribute("height", height * scale);
}

function onPointing(section, selector, show) {
  const figure = section.querySelector("figure");
  const point = (target, moving) => {
    if (target.classList.contains("pointed") && !moving) return;
    section.querySelector(".pointed")?.classList.remove("pointed");
    target.classList.add("pointed");
    if (moving && onPhone.matches) {
      const before = target.getBoundingClientRect().top;
      target.closest(".card").after(figure);
      scrollBy(0, target.getBoundingClientRect().top - before);
    }
    show(target, figure);
    fitPictures(figure);
  };
  const targets = section.querySelectorAll(selector);
  for (const target of targets) {
    target.addEventListener("pointerenter", () => onPhone.matches || point(target, false));
    target.addEventListener("focus", () => target.matches(":focus-visible") && point(target, true));
    target.addEventListener("click", () => point(target, true));
  }
  addEventListener("resize", () => fitPictures(figure));
  onPhone.addEventListener("change", () => section.append(figure));
  fitPictures(figure);
  return (target) => point(target, true);
}

onPointing($("terms"), "[data-lights]", (target, figure) => {
  const lit = new Set(target.dataset.lights.split(" ").map(Number));
  for (const group of figure.querySelectorAll(".nodes")) {
    group.classList.add("lighting");
    [...group.children].forEach((node, index) => node.classList.toggle("lit", lit.has(index)));
  }
});
if (onPhone.matches) $("terms").querySelector(".card").after($("terms").querySelector("figure"));

if ($("cases")) {
  const showCase = onPointing($("cases"), ".case", (target, figure) => {
    figure.replaceChildren(target.querySelector("template").content.cloneNode(true));
  });
  showCase($("cases").querySelector(".case"));
  $("cases").addEventListener("click", (event) => event.target.matches("a") && $("stage").scrollIntoView());
}
