// The chosen view, in the fragment of the page's address. What makes no sense there is ignored.

const LISTS = ['phase', 'view', 'comm', 'metric', 'axes', 'scale'];
let addressTimer;

function readAddress({start, kinds, hosts}, heatmap) {
  clearTimeout(addressTimer);
  const given = new URLSearchParams(location.hash.slice(1));
  const first = {...start, phase: 0, view: start.kinds ? '' : start.view, axes: 'ranks', scale: 'log'};
  if (hosts.length < 2) given.delete('axes');
  for (const id of LISTS) {
    const offered = [...$(id).options].some(option => !option.hidden && option.value === given.get(id));
    $(id).value = offered ? given.get(id) : first[id];
  }
  const named = given.get('kinds')?.split(',').filter(name => kinds.includes(name));
  if (named?.length) $('view').value = '';
  kindBoxes().forEach((box, kind) => box.checked = named?.length ? named.includes(box.id) : hasKind(start.kinds, kind));
  const numbers = (key, shape) => shape.test(given.get(key)) ? given.get(key).split(',').map(Number) : null;
  heatmap.wanted = {square: numbers('zoom', /^\d{1,9},\d{1,9},\d{1,9}$/), mark: numbers('mark', /^\d{1,9},\d{1,9}$/)};
}

// writeAddress waits for a pause, since browsers limit how often an address may change.
function writeAddress({square, rows, columns, mark, scene}) {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    const fields = LISTS.map(id => [id, $(id).value]);
    if (!$('view').value) fields.push(['kinds', kindBoxes().filter(box => box.checked).map(box => box.id).join()]);
    if ($('unknown').hidden) {
      if (square.side < scene.axis.size) fields.push(['zoom', [columns.first, rows.first, Math.round(square.side)].join()]);
      fields.push(['mark', mark?.join()]);
    }
    history.replaceState(null, '', `#${fields.filter(([, value]) => value).map(field => field.join('=')).join('&')}`);
  }, 150);
}
