// The colours of the heat map, and their legend.

// What has no value lies outside the palette.
const NO_TRAFFIC = [255, 255, 255], EMPTY_MESSAGES = [150, 156, 166], NO_PROFILE = [244, 196, 208];
const HOST_BORDER = 'rgb(90 101 117 / 45%)', MARK = '#e0362c';

const cssColour = rgb => `rgb(${rgb.join()})`;

// makeScale spans the values above zero. A linear one starts at zero.
function makeScale(palette, values, logarithmic) {
  let low = Infinity, high = 0;
  for (const value of values) if (value > 0) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const fraction = value => !logarithmic ? value / high : low === high ? 1 : Math.log(value / low) / Math.log(high / low);
  const valueAt = at => logarithmic ? low * (high / low) ** at : at * high;
  const stops = !high ? [] : logarithmic && low === high ? [1] : [0, 0.25, 0.5, 0.75, 1];
  return {
    palette,
    ticks: stops.map(at => [at, valueAt(at)]),
    colour: value => palette[Math.round(fraction(value) * (palette.length - 1))],
  };
}

// drawLegend shows the scale, and those special colours that are in use.
function drawLegend(scale, metric, used) {
  const ramp = $('ramp'), single = scale.ticks.length === 1;
  ramp.hidden = $('ramp-ticks').hidden = scale.ticks.length < 2;
  ramp.width = scale.palette.length;
  ramp.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(scale.palette.flatMap(rgb => [...rgb, 255])), ramp.width), 0, 0);
  setTicks($('ramp-ticks'), scale.ticks.map(([at, value]) => [at, metric.round(value)]));
  const keys = [[NO_TRAFFIC, metric.nothing], [EMPTY_MESSAGES, 'only empty messages'], [NO_PROFILE, `unknown: the ${metric.party} has no profile`]]
    .filter(([colour]) => used.has(colour));
  if (single) keys.unshift([scale.palette.at(-1), metric.round(scale.ticks[0][1])]);
  $('swatches').replaceChildren(...keysOf(keys.map(([colour, text]) => [cssColour(colour), text])));
}
