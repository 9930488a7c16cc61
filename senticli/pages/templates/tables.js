// Fits tables to the width that they have, and gathers the folded ones for print.

const MOST_PRINTED_ROWS = 40;
const SQUEEZES = ["tight", "reduced", "stacked"]; // classes, each added if the last won't do

const isFolded = (element) => element.closest("details:not([open])");

// `paperWidth` is given for print, whose layout a script can't measure.
function fit(box, paperWidth) {
  const table = box.querySelector("table");
  const overflows = () => table.offsetWidth > box.clientWidth + 1;
  box.style.width = paperWidth ? `${paperWidth}px` : "";
  box.classList.remove(...SQUEEZES);
  box.classList.toggle("tight", Boolean(paperWidth));
  if (overflows()) {
    const optional = JSON.parse(table.dataset.optional);
    for (const cell of table.querySelectorAll("th, td")) {
      cell.dataset.heading = table.rows[0].cells[cell.cellIndex].textContent;
      cell.classList.toggle("optional", optional.includes(cell.cellIndex));
    }
  }
  for (const squeeze of SQUEEZES) {
    if (overflows()) box.classList.add(squeeze);
  }
  box.style.width = "";
}

function addElement(parent, name, properties) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

function addAppendix() {
  const folded = [...document.querySelectorAll("details.numbers:not([open])")].filter(
    (details) => !isFolded(details.parentElement),
  );
  if (!folded.length) return;
  const appendix = addElement(document.querySelector("main"), "section", { id: "appendix" });
  addElement(appendix, "h2", { textContent: WORDS.appendix });
  const unprinted = [];
  for (const details of folded) {
    if (details.querySelectorAll("tbody tr").length > MOST_PRINTED_ROWS) {
      unprinted.push(details.dataset.title);
      continue;
    }
    const copy = addElement(appendix, "div", { className: "table" });
    addElement(copy, "h4", { textContent: details.dataset.title });
    copy.append(...[...details.children].slice(1).map((child) => child.cloneNode(true)));
  }
  if (unprinted.length) {
    const textContent = WORDS.unprinted + unprinted.join(WORDS.semicolon);
    addElement(appendix, "p", { className: "note", textContent });
  }
}
