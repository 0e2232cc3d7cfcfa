// An axis orders the rows and columns. Its places are ranks, hosts or bins of either.
//   size      the number of places
//   ofRank    the place of each rank
//   ofCell    the place of each row of the grid
//   missing   for each place, how many of its ranks have no profile
//   borders   where each host starts, if ranks are grouped by host
//   label     a short text for a place
//   name      a full one for the places from first to last

const makeAxis = lastOnly((index, facts, mode, bin) => {
  const axis = {ranks: rankAxis, grouped: groupedAxis, hosts: hostAxis}[mode](index, bin);
  const missing = new Int32Array(axis.size);
  for (const rank of facts.missing) missing[axis.ofRank[rank]]++;
  return {mode, bin, missing, ofCell: Int32Array.from({length: axis.size}, (_, i) => i), borders: [], ...axis};
});

const hostName = (index, rank) => index.hosts[index.hostOf[rank]].name;
const rankName = (index, rank) => `rank ${rank}${index.hosts.length > 1 ? ` on ${hostName(index, rank)}` : ''}`;

function rankAxis(index, bin) {
  return {
    noun: 'rank',
    size: Math.ceil(index.ranks / bin),
    ofRank: index.hostOf.map((_, rank) => Math.floor(rank / bin)),
    label: place => String(place * bin),
    name(first, last) {
      const from = first * bin, to = Math.min(index.ranks, (last + 1) * bin) - 1;
      return from === to ? rankName(index, from) : `ranks ${from}-${to}`;
    },
  };
}

// groupedAxis needs a grid that is not binned.
function groupedAxis(index) {
  const order = index.hosts.flatMap(host => host.ranks), ofRank = new Int32Array(index.ranks);
  order.forEach((rank, place) => ofRank[rank] = place);
  return {
    noun: 'rank',
    size: index.ranks,
    ofRank,
    ofCell: ofRank,
    borders: index.hosts.map(host => ({name: host.name, first: ofRank[host.ranks[0]], count: host.ranks.length})),
    label: place => String(order[place]),
    name(first, last) {
      if (first === last) return rankName(index, order[first]);
      const ranks = order.slice(first, last + 1), hosts = new Set(ranks.map(rank => hostName(index, rank)));
      return `ranks ${ranks.join(', ')} on ${[...hosts].join(', ')}`;
    },
  };
}

function hostAxis(index, bin) {
  return {
    noun: 'host',
    size: Math.ceil(index.hosts.length / bin),
    ofRank: index.hostOf.map(host => Math.floor(host / bin)),
    label: place => index.hosts[place * bin].name,
    name(first, last) {
      const hosts = index.hosts.slice(first * bin, (last + 1) * bin);
      if (hosts.length === 1) return `${hosts[0].name} (${counted(hosts[0].ranks.length, 'rank')})`;
      return `${hosts.length} hosts, ${hosts[0].name} to ${hosts.at(-1).name}`;
    },
  };
}

// A cut divides a stretch of an axis into count blocks, of step places each.
function cut(first, step, count) {
  const end = first + step * count;
  return {first, step, count, blockOf: place => place < first || place >= end ? -1 : Math.floor((place - first) / step)};
}

// placesOf returns the first and the last place of a block.
const placesOf = (axis, {first, step}, block) => [first + block * step, Math.min(axis.size, first + (block + 1) * step) - 1];

const missingIn = (axis, [first, last]) => axis.missing.subarray(first, last + 1).reduce((a, b) => a + b, 0);
