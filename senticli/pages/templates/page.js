// Keeps charts and tables fitted to the window, its color scheme, or the paper.

const PAPER_WIDTH = 640; // pixels between the margins of A4
const figures = [...document.querySelectorAll("figure")];
const [darkScreen, paper] = ["screen and (prefers-color-scheme: dark)", "print"].map((query) =>
  matchMedia(query),
);
const drawnAs = new Map();
const probe = document.getElementById("probe");
let printing = false;
let pending;

// A browser's auto-dark may darken the page but not the charts' text, and say nothing of it.
const isDarkened = () => getComputedStyle(probe).backgroundColor !== "rgb(255, 255, 255)";

function arrange() {
  const onPaper = printing || paper.matches;
  const dark = !onPaper && (darkScreen.matches || isDarkened());
  for (const figure of figures) {
    const width = (!onPaper && figure.clientWidth) || PAPER_WIDTH;
    if (drawnAs.has(figure) && isFolded(figure)) continue;
    if (drawnAs.get(figure) === `${width} ${dark}`) continue;
    drawnAs.set(figure, `${width} ${dark}`);
    draw(figure, figure.querySelector(".chart"), width, dark);
  }
  document.getElementById("appendix")?.remove();
  if (onPaper) addAppendix();
  for (const box of document.querySelectorAll(".scroll")) {
    if (!isFolded(box)) fit(box, onPaper ? PAPER_WIDTH : 0);
  }
}

function arrangeSoon() {
  clearTimeout(pending);
  pending = setTimeout(arrange, 40);
}

figures.forEach((figure, position) => {
  for (const button of figure.querySelectorAll("button")) {
    button.addEventListener("click", () => save(figure, position + 1, button.value));
  }
});
for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    printing = event === "beforeprint";
    arrange();
  });
}
addEventListener("resize", arrangeSoon);
document.addEventListener("toggle", arrangeSoon, true);
probe.addEventListener("transitionend", arrange);
darkScreen.addEventListener("change", arrange);
paper.addEventListener("change", arrange);
arrange();
arrange(); // the charts' heights may have brought a scroll bar, which narrows them
document.body.dataset.drawn = figures.length;
