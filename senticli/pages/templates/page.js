const drawn = [...document.querySelectorAll("figure")].map((figure, position) => {
  const chart = figure.querySelector(".chart");
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  chart.style.height = `${layout.height ?? 340}px`;
  figure.querySelector("button").addEventListener("click", () =>
    Plotly.downloadImage(chart, {
      format: "svg",
      filename: `chart-${position + 1}`,
      width: Math.max(chart.clientWidth, 720),
      height: chart.clientHeight,
    }),
  );
  return Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true });
});
Promise.all(drawn).then(() => (document.body.dataset.drawn = drawn.length));
