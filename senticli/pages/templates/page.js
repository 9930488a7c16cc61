const drawn = [...document.querySelectorAll("figure")].map(async (figure, position) => {
  const chart = figure.querySelector(".chart");
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  chart.style.height = `${layout.height ?? 340}px`;
  figure.querySelector("button").addEventListener("click", () =>
    Plotly.downloadImage(chart, {
      format: "svg",
      filename: `${position + 1} ${chart.ariaLabel}`.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60),
      width: Math.max(chart.clientWidth, 720),
      height: chart.clientHeight,
    }),
  );
  await Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true });

  // A figure's height allows for one line of legend. Further lines must not squeeze the plot.
  const excess = (chart.querySelector(".legend .bg")?.getBBox().height ?? 0) - 32;
  if (excess > 0) {
    const height = chart.clientHeight + excess;
    chart.style.height = `${height}px`;
    await Plotly.relayout(chart, { height });
  }
});
Promise.all(drawn).then(() => (document.body.dataset.drawn = drawn.length));
