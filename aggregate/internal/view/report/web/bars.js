// A chart of stacked bars. Each bar has:
//   parts     pairs of a value and a colour, from the bottom
//   backdrop  a colour behind it, if any
//   faded     whether another is chosen
//   label     its text on the axis
//   tip()     the lines to show on hover
//   click()   optional
// The keys are pairs of a colour and its meaning; those in use are shown.

function drawBars(chart, bars, round, labelWidth, keys) {
  if (!chart.firstChild) { // kept, so that it keeps the focus
    chart.append(element('canvas', {tabIndex: 0, role: 'img', ariaLabel: `${chart.title}; the arrow keys read the bars`}),
      ...['ticks down', 'ticks across', 'keys'].map(className => element('div', {className})));
    chart.removeAttribute('title');
  }
  const [canvas, down, across, legend] = chart.children;
  const used = new Set(bars.flatMap(bar => [bar.backdrop, ...bar.parts.map(([value, colour]) => value > 0 && colour)]));
  legend.replaceChildren(...keysOf(keys.filter(([colour]) => used.has(colour))));
  if (bars.some(bar => bar.faded)) legend.append('pale: not the chosen phase');
  const heights = bars.map(bar => bar.parts.reduce((sum, [value]) => sum + value, 0)), top = Math.max(0, ...heights);
  paintBars(blankCanvas(canvas), bars, top);
  setTicks(down, top ? [[0, round(top)], [1, '0']] : []);
  const step = tickStep(bars.length, canvas.clientWidth / labelWidth);
  setTicks(across, bars.flatMap((bar, i) => i % step ? [] : [[(i + 0.5) / bars.length, bar.label]]));

  // Where bars share a pixel, the tallest is the one that is seen.
  const barAt = event => {
    const first = Math.floor(pointIn(canvas, event)[0] * bars.length);
    const sharing = heights.slice(first, first + Math.ceil(bars.length / canvas.clientWidth));
    return bars[first + sharing.indexOf(Math.max(...sharing))];
  };
  canvas.onpointermove = event => bars.length && showTip(event, barAt(event).tip());
  canvas.onpointerleave = canvas.onblur = hideTip;
  canvas.onclick = event => barAt(event)?.click?.();
  canvas.onkeydown = event => readBars(event, canvas, bars);
}

// readBars steps through the bars with the keys, and Enter is a click.
function readBars(event, canvas, bars) {
  const at = Number(canvas.dataset.at ?? -1);
  const next = {ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity, Enter: at}[event.key];
  if (next === undefined || !bars.length || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const i = canvas.dataset.at = clamp(next, 0, bars.length - 1), box = canvas.getBoundingClientRect();
  showTip({clientX: box.left + (i + 0.5) / bars.length * box.width, clientY: box.bottom}, bars[i].tip());
  if (event.key === 'Enter') bars[i].click?.();
}

function paintBars(context, bars, top) {
  const {width, height} = context.canvas, slot = width / bars.length, gap = slot < 5 ? 0 : slot * 0.1;
  const fill = (i, inset, colour, from, to) => {
    const left = Math.floor(i * slot + inset), right = Math.floor((i + 1) * slot - inset);
    context.fillStyle = colour;
    context.fillRect(left, height - to, Math.max(1, right - left), to - from);
  };
  bars.forEach((bar, i) => bar.backdrop && fill(i, 0, bar.backdrop, 0, height));
  bars.forEach((bar, i) => {
    let base = 0;
    context.globalAlpha = bar.faded ? 0.35 : 1;
    for (const [value, colour] of bar.parts.filter(([value]) => value > 0)) {
      const next = base + Math.max(1, Math.round(height * value / top)); // little is not nothing
      fill(i, gap, colour, base, next);
      base = next;
    }
  });
}
