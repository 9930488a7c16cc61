// Draws a figure's chart at a given width, in light or dark colors.

const NARROW = 480; // pixels, under which a chart takes its layout for a phone

function darkened(value, isColor = false) {
  if (typeof value === "string") return isColor ? (DARK[value] ?? value) : value;
  if (Array.isArray(value)) return value.map((item) => darkened(item, isColor));
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [key, darkened(item, /color/.test(key))]));
}

// Plotly has drawn an SVG chart by the time that it returns, which printing relies on.
function draw(figure, chart, width, dark) {
  const stored = JSON.parse(figure.querySelector("script").textContent);
  const { data, layout, narrow, least_width: leastWidth = 0 } = dark ? darkened(stored) : stored;
  if (width < Math.max(NARROW, leastWidth)) {
    Object.assign(layout, narrow);
    layout.font = { ...layout.font, size: 11 };
    layout.xaxis = { ...layout.xaxis, nticks: 4 };
  }
  Plotly.newPlot(chart, data, { height: 340, ...layout, width }, { displayModeBar: false });

  // A figure's height allows for one line of legend. Further lines must not squeeze the plot.
  const excess = (chart.querySelector(".legend .bg")?.getAttribute("height") ?? 0) - 32;
  const height = chart.layout.height + Math.max(excess, 0);
  if (excess > 0) Plotly.newPlot(chart, data, { ...layout, width, height }, { displayModeBar: false });
  for (const layer of chart.querySelectorAll(".main-svg")) {
    layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
    layer.setAttribute("preserveAspectRatio", "xMinYMin");
  }
}
