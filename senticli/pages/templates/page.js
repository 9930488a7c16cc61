// Keeps charts and tables fitted to the window, its color scheme, or the paper.

const PAPER_WIDTH = 640; // pixels between the margins of A4
const figures = [...document.querySelectorAll("figure")];
const [darkScreen, paper] = ["screen and (prefers-color-scheme: dark)", "print"].map((query) =>
  matchMedia(query),
);
const drawnAs = new Map();
let printing = false;

function arrange() {
  const onPaper = printing || paper.matches;
  const dark = darkScreen.matches && !onPaper;
  for (const figure of figures) {
    const width = (!onPaper && figure.clientWidth) || PAPER_WIDTH;
    if (drawnAs.get(figure) === `${width} ${dark}`) continue;
    drawnAs.set(figure, `${width} ${dark}`);
    draw(figure, figure.querySelector(".chart"), width, dark);
  }
  document.getElementById("appendix")?.remove();
  if (onPaper) addAppendix();
  for (const box of document.querySelectorAll(".scroll")) {
    if (!box.closest("details:not([open])")) fit(box, onPaper ? PAPER_WIDTH : 0);
  }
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
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(arrange, 100);
});
document.addEventListener("toggle", arrange, true);
darkScreen.addEventListener("change", arrange);
paper.addEventListener("change", arrange);
arrange();
arrange(); // the charts' heights may have brought a scroll bar, which narrows them
document.body.dataset.drawn = figures.length;
