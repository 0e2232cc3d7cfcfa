// What needs every pair, and cannot afford a fold into single ones: the heaviest, and the diagonal.

// termsOf writes a field of the chosen volumes as single cells plus outer products, each
// of two maps from places to numbers. A uniform collective is one product, or one for each halving of a scan.
function termsOf({grid, chosen, uniform}, axis, field) {
  const cells = [], products = [];
  for (let i = 0; i < grid.src.length; i++) {
    if (chosen[grid.layers[i]]) cells.push([axis.ofCell[grid.src[i]], axis.ofCell[grid.dst[i]], grid[field][i]]);
  }
  for (const {members, volumes, higher, inward} of uniform) {
    const amountOf = rank => volumes.get(rank)?.[field] ?? 0n;
    const sums = (ranks, of) => ranks.reduce((map, rank) => tally(map, axis.ofRank[rank], of(rank)), new Map());
    const add = (own, peers) => {
      const sides = [sums(own.filter(amountOf), amountOf), sums(peers, () => 1n)];
      products.push(inward ? sides.reverse() : sides);
    };
    const addHalves = ranks => {
      if (ranks.length < 2) return;
      const halves = [ranks.slice(0, ranks.length >> 1), ranks.slice(ranks.length >> 1)];
      add(...halves);
      halves.forEach(addHalves);
    };
    if (higher) {
      addHalves(members);
    } else {
      add([...volumes.keys()], members);
      sums(members, amountOf).forEach((amount, place) => cells.push([place, place, -amount])); // no rank is its own peer
    }
  }
  return {cells, products};
}

function diagonal(selection, axis, field) {
  const {cells, products} = termsOf(selection, axis, field), sums = new Array(axis.size).fill(0n);
  for (const [row, column, amount] of cells) if (row === column) sums[row] += amount;
  for (const [rows, columns] of products) rows.forEach((amount, place) => sums[place] += amount * (columns.get(place) ?? 0n));
  return sums;
}

// heaviest ranks the pairs in floating point, a row at a time, and then adds up the first few exactly.
const heaviest = lastOnly((selection, axis, field, count) => {
  const {cells, products} = termsOf(selection, axis, field);
  const cellsOf = Array.from({length: axis.size}, () => []), productsOf = cellsOf.map(() => []);
  for (const cell of cells) cellsOf[cell[0]].push(cell);
  for (const [rows, columns] of products) {
    const places = Int32Array.from(columns.keys()), factors = Float64Array.from(columns.values(), Number);
    rows.forEach((amount, row) => productsOf[row].push([Number(amount), places, factors]));
  }
  const best = [], sums = new Float64Array(axis.size);
  let least = 0;
  for (let row = 0; row < axis.size; row++) {
    sums.fill(0);
    for (const [amount, places, factors] of productsOf[row]) addScaled(sums, amount, places, factors);
    for (const [, column, amount] of cellsOf[row]) sums[column] += Number(amount);
    for (let column = nextAbove(sums, least, 0); column < sums.length; column = nextAbove(sums, least, column + 1)) {
      best.push({row, column, sum: sums[column]});
      best.sort((a, b) => b.sum - a.sum).splice(count);
      least = best[count - 1]?.sum ?? 0;
    }
  }
  const [rows, columns] = ['row', 'column'].map(side => ({count, blockOf: place => best.findIndex(pair => pair[side] === place)}));
  const volumeAt = fold(selection, axis, rows, columns);
  return best.map(({row, column}) => ({row, column, volume: volumeAt(rows.blockOf(row), columns.blockOf(column))}))
    .filter(pair => pair.volume[field]).sort((a, b) => Number(b.volume[field] - a.volume[field]));
});

// These two run for every pair, and are functions so that the browser compiles them early.

function addScaled(sums, amount, places, factors) {
  for (let i = 0; i < places.length; i++) sums[places[i]] += amount * factors[i];
}

function nextAbove(sums, least, from) {
  while (from < sums.length && sums[from] <= least) from++;
  return from;
}
