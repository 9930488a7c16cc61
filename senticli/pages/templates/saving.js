// Saves a chart as an image that stands alone: with its title, its note and its source.

const SAVED_WIDTH = 800;
const SAVED_MARGIN = 16;

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function wrappedLines(text, font) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const lines = [""];
  for (const word of text.match(/[!-~]{1,40}\s*|./gu) ?? []) {
    if (pen.measureText(lines.at(-1) + word).width > SAVED_WIDTH) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.filter(Boolean);
}

async function chartAsSvg(figure) {
  const chart = document.body.appendChild(document.createElement("div"));
  chart.style.cssText = "position: fixed; left: 100vw";
  draw(figure, chart, SAVED_WIDTH, false);
  const size = { width: SAVED_WIDTH, height: chart.layout.height };
  const markup = await Plotly.toImage(chart, { format: "svg", imageDataOnly: true, ...size });
  Plotly.purge(chart);
  chart.remove();
  return new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
}

async function standalone(figure) {
  const family = getComputedStyle(document.body).fontFamily;
  const svg = svgElement("svg", { width: SAVED_WIDTH + 2 * SAVED_MARGIN, "font-family": family });
  svg.append(svgElement("rect", { width: "100%", height: "100%", fill: "white" }));
  let y = SAVED_MARGIN;
  function write(text, size, weight, fill) {
    for (const line of wrappedLines(text, `${weight} ${size}px ${family}`)) {
      const style = { fill, "font-size": size, "font-weight": weight };
      svg.appendChild(svgElement("text", { x: SAVED_MARGIN, y: y + size, ...style })).append(line);
      y += 1.5 * size;
    }
  }
  const textsOf = (elements) => [...elements].map((element) => element.textContent);
  const heading = figure.closest("section").querySelector("h2, h3");
  write(figure.querySelector("h4").textContent, 17, "bold", "#1d2733");
  write(heading.textContent, 13, "normal", "#5d6875");
  const chart = svg.appendChild(await chartAsSvg(figure));
  chart.setAttribute("x", SAVED_MARGIN);
  chart.setAttribute("y", y);
  y += Number(chart.getAttribute("height"));
  const source = textsOf(document.querySelectorAll("header > *")).join(" · ");
  for (const text of [...textsOf(figure.querySelectorAll(".note")), source]) {
    write(text, 12, "normal", "#5d6875");
  }
  svg.setAttribute("height", Math.ceil(y + SAVED_MARGIN));
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function asPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(3 * image.width, 3 * image.height); // sharp on paper
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}

async function save(figure, number, format) {
  const svg = await standalone(figure);
  const name = `${number} ${figure.querySelector("h4").textContent}`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "png" ? await asPng(svg) : svg);
  link.download = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.${format}`;
  link.click();
}
