// Numbers as text. A volume is {bytes, msgs}, both BigInt.

const NOTHING = {bytes: 0n, msgs: 0n};
const plus = (a, b) => ({bytes: a.bytes + b.bytes, msgs: a.msgs + b.msgs});
const volumeOf = total => ({bytes: BigInt(total.bytes), msgs: BigInt(total.msgs)});

const exact = n => n.toLocaleString('en-US');
const counted = (n, noun) => `${exact(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;
const sentence = text => `${/^(gomon|p2p|rma|coll)\b/.test(text) ? text : text[0].toUpperCase() + text.slice(1)}.`;

function scaled(value, base, units) {
  let unit = 0;
  for (; value >= base && unit < units.length - 1; unit++) value /= base;
  return `${value >= 100 ? exact(Math.round(value)) : Number(value.toPrecision(3))}${units[unit]}`;
}

const roundBytes = n => scaled(Number(n), 1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB', ' PiB', ' EiB']);
const roundCount = n => scaled(Number(n), 1000, ['', ' k', ' M', ' G', ' T', ' P', ' E']);

const roundTime = ns => ns ? scaled(Number(ns), 1000, [' ns', ' µs', ' ms', ' s']) : '0 s';

// A metric has the words for its map, and the field by which pairs are heavy.
const TRAFFIC = {
  title: 'Who sends to whom', row: 'sending', column: 'receiving', joiner: '→', rows: 'sent by', columns: 'received by', party: 'sender',
  nothing: 'no traffic', lines: volumeLines, field: 'bytes', amount: v => counted(v.bytes, 'byte'),
};
const METRICS = {
  bytes: {...TRAFFIC, name: 'bytes', of: v => Number(v.bytes), round: roundBytes},
  msgs: {...TRAFFIC, name: 'messages', of: v => Number(v.msgs), round: roundCount, field: 'msgs', amount: v => counted(v.msgs, 'message')},
  avg: {...TRAFFIC, name: 'bytes per message', of: v => Number(v.bytes) / Math.max(1, Number(v.msgs)), round: roundBytes},
  // It is in nanoseconds. Who was late is known from samples, so each time is an estimate.
  wait: {
    title: 'Who waits for whom', row: 'waiting', column: 'awaited', joiner: 'waits for', rows: 'by', columns: 'for', party: 'waiter',
    nothing: 'no known waiting', lines: v => [v.waited ? METRICS.wait.amount(v) : METRICS.wait.nothing], field: 'waited',
    amount: v => `about ${roundTime(v.waited)}`, name: 'estimated waiting', of: v => Number(v.waited), round: roundTime,
  },
};

// volumeLines describes a volume with all its digits.
function volumeLines(v) {
  if (!v.bytes && !v.msgs) return [TRAFFIC.nothing];
  return [
    counted(v.bytes, 'byte') + (v.bytes >= 1024n ? ` (${roundBytes(v.bytes)})` : ''),
    `${counted(v.msgs, 'message')}, ${roundBytes(METRICS.avg.of(v))} on average`,
  ];
}

const bucketStart = bucket => bucket ? roundBytes(2 ** (bucket - 1)) : '0 B';
const bucketName = bucket => bucket < 2 ? bucketStart(bucket) : `${bucketStart(bucket)} to under ${bucketStart(bucket + 1)}`;
