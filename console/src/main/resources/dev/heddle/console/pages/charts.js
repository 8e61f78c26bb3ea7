// The overview's charts and the nodes' heat map, each drawn from its element's data.
"use strict";

(() => {
  const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  const rounded = number => number.toLocaleString([], {maximumFractionDigits: 1});

  function memory(megabytes) {
    const unit = Math.min(3, Math.floor(Math.log2(Math.max(1, megabytes)) / 10));
    return `${rounded(megabytes / 1024 ** unit)} ${["MB", "GB", "TB", "PB"][unit]}`;
  }

  const charts = new Map();
  heddle.draw(".chart", element => {
    const measure = element.dataset.measure;
    const data = JSON.parse(element.dataset.series);
    const show = value => value === null ? "–" : measure === "MEMORY" ? memory(value) : rounded(value);
    const line = (label, name, more) => ({
      label, stroke: colour(name), width: 2, points: {show: false},
      value: (chart, value, series, index) => show(index === null ? data[series].at(-1) : value), ...more,
    });
    const axis = {stroke: colour("quiet"), grid: {stroke: colour("line"), width: 1}, ticks: {show: false}};
    charts.get(measure)?.destroy();
    charts.set(measure, new uPlot({
      width: element.clientWidth,
      height: 230,
      cursor: {drag: {x: false}},
      scales: {y: {range: (chart, least, most) => [0, 1.05 * most || 1]}},
      axes: [
        {...axis, size: 30, space: 90, values: (chart, seconds) => seconds.map(second => new Date(1000 * second).toLocaleTimeString())},
        {...axis, size: 64, incrs: Array.from({length: 40}, (_, power) => 2 ** power), values: (chart, values) => values.map(show)},
      ],
      series: [
        {},
        line("Capacity", "quiet", {width: 1, dash: [4, 4]}),
        line("Asked", "wait"),
        line("Granted", "busy", {fill: colour("busy") + "26"}),
        line("Used", "good", {fill: colour("good") + "26"}),
        line("Stranded", "bad", {width: 1}),
      ],
    }, data, element));
  });

  const STATE_COLOURS = {DRAINING: "wait", UNHEALTHY: "bad", QUARANTINED: "bad", LOST: "bad"};

  heddle.draw(".heat-map", canvas => {
    const nodes = canvas.dataset.cells.split("\n").filter(Boolean).map(line => line.split("\t"));
    const width = canvas.clientWidth;
    const side = Math.max(3, Math.min(40, Math.floor(Math.sqrt(width * 360 / nodes.length))));
    const columns = Math.floor(width / side);
    const gap = side > 12 ? 3 : side > 3 ? 1 : 0;
    canvas.width = width * devicePixelRatio;
    canvas.height = Math.ceil(nodes.length / columns) * side * devicePixelRatio;

    const pen = canvas.getContext("2d");
    const colours = Object.fromEntries(["busy", "wait", "bad", "quiet"].map(name => [name, colour(name)]));
    pen.scale(devicePixelRatio, devicePixelRatio);
    nodes.forEach(([, state, percent], index) => {
      const hasHeat = state === "RUNNING" && percent >= 0;
      pen.fillStyle = colours[hasHeat ? "busy" : STATE_COLOURS[state] ?? "quiet"];
      pen.globalAlpha = hasHeat ? 0.14 + 0.86 * Math.min(1, percent / 100) : 1;
      pen.fillRect(index % columns * side, Math.floor(index / columns) * side, side - gap, side - gap);
    });

    const at = ({offsetX, offsetY}) => offsetX < columns * side && nodes[Math.floor(offsetY / side) * columns + Math.floor(offsetX / side)];
    canvas.onmousemove = event => {
      const node = at(event);
      canvas.title = node ? `${node[0]}: ${node[1].toLowerCase()}${node[2] >= 0 ? `, ${node[2]}%` : ""}` : "";
    };
    canvas.onclick = event => at(event) && location.assign(at(event)[3]);
  });
})();
