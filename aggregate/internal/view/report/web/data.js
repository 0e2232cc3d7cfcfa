// Unpacking what package report wrote. Go's empty lists arrive as null.

const BLOBS = JSON.parse($('blobs').textContent);
const ALL_COMMS = -1, UNKNOWN_HOST = '?';

function unpack(position) {
  const bytes = Uint8Array.from(atob(BLOBS.at(position)), c => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

// lastOnly keeps the result of the latest call, for as long as its arguments stay.
function lastOnly(compute) {
  let given, result;
  return (...args) => {
    if (!given || args.some((arg, i) => arg !== given[i])) [given, result] = [args, compute(...args)];
    return result;
  };
}

const counts = column => column.split(' ').slice(0, -1).map(BigInt);

function runningSums(differences) {
  let sum = 0;
  return (differences ?? []).map(difference => sum += difference);
}

// members lists the ranks of a group, but not processes of other worlds.
function members(spans) {
  return (spans ?? []).flatMap(({First, Count, Step}) => First < 0 ? [] : Array.from({length: Count}, (_, i) => First + i * Step));
}

async function loadIndex() {
  const index = await unpack(-1);
  const hostOf = new Int32Array(index.ranks);
  index.hosts.forEach((host, i) => {
    host.ranks = members(host.ranks);
    for (const rank of host.ranks) hostOf[rank] = i;
  });
  return {...index, hostOf, comms: index.comms ?? [], timeline: index.timeline ?? []};
}

const loadFacts = lastOnly(async position => {
  const facts = await unpack(position);
  return {
    ...facts,
    lesser: facts.lesser ?? [],
    calls: facts.calls ?? [],
    layers: facts.layers ?? [],
    waits: {layers: facts.waits ?? [], uniform: []},
    missing: members(facts.missing),
    groups: (facts.groups ?? []).map(members),
    uniform: facts.uniform.map(flow => ({...flow, ranks: runningSums(flow.ranks), bytes: counts(flow.bytes), msgs: counts(flow.msgs)})),
  };
});

async function unpackGrid(position) {
  const grid = await unpack(position), src = runningSums(grid.src);
  const dst = src.map((from, i) => from + grid.dst[i]), fields = grid.waited ? ['waited'] : ['bytes', 'msgs'];
  return {...grid, src, dst, fields, ...Object.fromEntries(fields.map(field => [field, counts(grid[field])]))};
}

const hasKind = (kinds, kind) => (kinds >> kind & 1) === 1;
const inComm = (layer, comm) => comm === ALL_COMMS || layer.comm === comm;

// select picks the layers, and joins their uniform flows wherever the peers are the same.
function select(facts, grid, kinds, comm) {
  const chosen = facts.layers.map(layer => hasKind(kinds, layer.kind) && inComm(layer, comm));
  const uniform = new Map();
  for (const {layer, group, higher, inward, ranks, bytes, msgs} of facts.uniform) {
    if (!chosen[layer]) continue;
    const key = [group, higher, inward].join();
    if (!uniform.has(key)) uniform.set(key, {members: facts.groups[group], higher, inward, volumes: new Map()});
    const {volumes} = uniform.get(key);
    ranks.forEach((rank, i) => volumes.set(rank, plus(volumes.get(rank) ?? NOTHING, {bytes: bytes[i], msgs: msgs[i]})));
  }
  return {grid, chosen, uniform: [...uniform.values()], layers: facts.layers.filter((_, i) => chosen[i])};
}
