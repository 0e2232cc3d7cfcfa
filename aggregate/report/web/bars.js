// A chart of stacked bars. Each bar has:
//   parts     pairs of a value and a colour, from the bottom
//   backdrop  a colour behind it, if any
//   faded     whether another is chosen
//   label     its text on the axis
//   tip()     the lines to show on hover
//   click()   optional

function drawBars(chart, bars, round, labelWidth) {
  const canvas = element('canvas'), down = element('div', {className: 'ticks down'}), across = element('div', {className: 'ticks across'});
  chart.replaceChildren(canvas, down, across);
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
  if (!bars.length) return;
  canvas.onpointermove = event => showTip(event, barAt(event).tip());
  canvas.onpointerleave = hideTip;
  canvas.onclick = event => barAt(event).click?.();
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
