// The controls. They hold the state, and each change shows the page anew.

const kindBoxes = () => [...$('kinds').querySelectorAll('input')];

function setUp(index) {
  for (const id of ['run', 'command', 'library']) $(id).textContent = index[id];
  $('phase').append(...index.pages.map((page, i) => new Option(labelled(page), i)));
  $('comm').append(new Option('all', ALL_COMMS), ...index.comms.map((comm, i) => new Option(`${comm.name} (${comm.members})`, i)));
  $('kinds').append(...index.kinds.map((name, kind) => element('label', {},
    styled(element('input', {type: 'checkbox', id: name, checked: hasKind(index.start.kinds, kind)}), {accentColor: KIND_COLOURS[kind]}), name)));
  $('view').value = index.start.kinds ? '' : index.start.view;
  $('comm').value = index.start.comm;
  $('metric').value = index.start.metric;
  $('axes').value = 'ranks';
  $('comm').disabled = !index.comms.length;
  $('axes').hidden = index.hosts.length < 2;
  $('kinds').onchange = () => $('view').value = '';
}

// chosenKinds makes the view and the boxes agree.
function chosenKinds(facts) {
  if ($('view').value) kindBoxes().forEach((box, kind) => box.checked = hasKind(facts.views[$('view').value], kind));
  return kindBoxes().reduce((kinds, box, kind) => kinds | box.checked << kind, 0);
}

// whyUnknown says why a choice has no answer, if it has none.
function whyUnknown({facts, kinds, comm}) {
  const reasons = kindsIn(kinds).map(kind => facts.unknown[kind]).filter(Boolean);
  if (reasons.length) return `${reasons.map(sentence).join(' ')} Choose another view, or other kinds.`;
  if (hasKind(kinds, INTERNAL) && comm !== ALL_COMMS) return 'Internal traffic belongs to no communicator. Choose all communicators, or leave internal out.';
  return kinds ? '' : 'Choose at least one kind.';
}

async function readControls(index) {
  const page = index.pages[$('phase').value], onHosts = $('axes').value === 'hosts';
  let mode = $('axes').value;
  const [facts, grid] = await Promise.all([loadFacts(page.facts), loadGrid(onHosts ? page.hosts : page.ranks)]);
  const binned = !onHosts && grid.bin > 1; // a bin may span hosts
  $('axes').querySelector('[value=grouped]').disabled = binned;
  if (binned && mode === 'grouped') $('axes').value = mode = 'ranks';
  const kinds = chosenKinds(facts), comm = Number($('comm').value);
  return {
    index, page, facts, kinds, comm,
    selection: select(facts, grid, kinds, comm),
    axis: makeAxis(index, facts, mode, grid.bin),
    metric: METRICS[$('metric').value],
    palette: index.palette,
    logarithmic: $('scale').value === 'log',
  };
}

function show(scene, heatmap, choosePage) {
  const unknown = whyUnknown(scene);
  hideTip();
  Object.assign($('unknown'), {textContent: unknown, hidden: !unknown});
  for (const part of document.querySelectorAll('.known')) part.hidden = Boolean(unknown);
  $('map').classList.toggle('named', scene.axis.mode !== 'ranks');
  for (const panel of [showRemarks, showFindings, showTotals, showCalls]) panel(scene);
  showTimeline(scene, choosePage);
  if (unknown) return;
  showBalance(scene);
  showSizes(scene);
  heatmap.show(scene);
}

function fail(error) {
  Object.assign($('failure'), {textContent: `This browser could not show the report: ${error.message}`, hidden: false});
  document.body.ariaBusy = 'false';
  console.error(error);
}

async function main() {
  const index = await loadIndex(), heatmap = new Heatmap($('heatmap'));
  let stale = false, busy = false;
  // One update runs at a time, so that a slow one cannot overtake a later one.
  async function update() {
    stale = true;
    if (busy) return;
    document.body.ariaBusy = busy = true;
    while (stale) {
      stale = false;
      await readControls(index).then(scene => stale || show(scene, heatmap, choosePage)).catch(fail);
    }
    document.body.ariaBusy = busy = false;
  }
  function choosePage(page) {
    $('phase').value = $('phase').value === String(page) ? 0 : page;
    update();
  }
  setUp(index);
  addEventListener('change', update);
  addEventListener('resize', update);
  update();
}

main().catch(fail);
