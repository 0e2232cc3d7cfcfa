// Adding up the chosen traffic in blocks, exactly. A uniform collective costs
// time for each of its ranks and each pair of blocks, not for each pair of ranks.

// fold returns the volume, or the time waited, at each row and column of two cuts.
function fold({grid, chosen, uniform}, axis, rows, columns) {
  const sums = Object.fromEntries(grid.fields.map(field => [field, new Array(rows.count * columns.count).fill(0n)]));
  const {bytes, msgs, waited} = sums;
  for (let i = 0; i < grid.src.length; i++) {
    if (!chosen[grid.layers[i]]) continue;
    const row = rows.blockOf(axis.ofCell[grid.src[i]]), column = columns.blockOf(axis.ofCell[grid.dst[i]]);
    if (row < 0 || column < 0) continue;
    for (const field of grid.fields) sums[field][row * columns.count + column] += grid[field][i];
  }
  for (const flow of uniform) {
    const [own, peer] = (flow.inward ? [columns, rows] : [rows, columns]).map(side => rank => side.blockOf(axis.ofRank[rank]));
    const add = (ownBlock, peerBlock, volume, times) => {
      if (ownBlock < 0 || peerBlock < 0) return;
      const at = flow.inward ? peerBlock * columns.count + ownBlock : ownBlock * columns.count + peerBlock;
      bytes[at] += volume.bytes * times;
      msgs[at] += volume.msgs * times;
    };
    (flow.higher ? foldToHigher : foldToAll)(flow, own, peer, add);
  }
  return (row, column) => {
    const at = row * columns.count + column;
    return {bytes: bytes?.[at] ?? 0n, msgs: msgs?.[at] ?? 0n, waited: waited?.[at] ?? 0n};
  };
}

const tally = (counts, block, n) => counts.set(block, (counts.get(block) ?? 0n) + n);

// Each rank has its volume with every member but itself.
function foldToAll({members, volumes}, own, peer, add) {
  const peers = new Map(), sums = new Map();
  for (const rank of members) {
    tally(peers, peer(rank), 1n);
    if (volumes.has(rank)) add(own(rank), peer(rank), volumes.get(rank), -1n);
  }
  for (const [rank, volume] of volumes) sums.set(own(rank), plus(sums.get(own(rank)) ?? NOTHING, volume));
  for (const [ownBlock, sum] of sums) peers.forEach((count, peerBlock) => add(ownBlock, peerBlock, sum, count));
}

// Each member has its volume with those after it. Neighbours in the same blocks
// have the same peers beyond themselves, and go there together.
function foldToHigher({members, volumes}, own, peer, add) {
  const later = new Map();
  let sum = NOTHING, neighbours = 0n;
  for (let i = members.length - 1; i >= 0; i--) {
    const ownBlock = own(members[i]), peerBlock = peer(members[i]), volume = volumes.get(members[i]) ?? NOTHING;
    add(ownBlock, peerBlock, volume, neighbours++);
    sum = plus(sum, volume);
    if (i > 0 && own(members[i - 1]) === ownBlock && peer(members[i - 1]) === peerBlock) continue;
    later.forEach((count, block) => add(ownBlock, block, sum, count));
    tally(later, peerBlock, neighbours);
    [sum, neighbours] = [NOTHING, 0n];
  }
}
