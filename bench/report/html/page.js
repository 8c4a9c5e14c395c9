'use strict';
// The page reads without this. It adds prompt tips for pointer, touch and keyboard, unpacks the plots'
// files, and leaves no gaps in plots where collectors are hidden.
const tip = document.body.appendChild(Object.assign(document.createElement('div'), {className: 'tip', hidden: true}));
tip.setAttribute('role', 'status');
let current = null;

// A title becomes data, so that the browser does not show it a second time.
function marksOf(picture) {
    for (const title of picture.querySelectorAll('title')) {
        title.parentNode.dataset.tip = title.textContent;
        title.remove();
    }
    for (const cell of picture.querySelectorAll('td[title]')) {
        const heading = picture.rows[0].cells[cell.cellIndex], column = heading.title || heading.textContent;
        cell.dataset.tip = `${cell.parentNode.cells[0].textContent}, ${column}: ${cell.title}`;
        cell.removeAttribute('title');
    }
    return [...picture.querySelectorAll('[data-tip]')];
}

const isShown = mark => mark.getBoundingClientRect().width > 0;

function show(mark, at) {
    current?.classList.remove('pointed');
    current = mark;
    tip.hidden = !mark;
    if (!mark) return;
    mark.classList.add('pointed');
    tip.textContent = mark.dataset.tip;
    const box = mark.getBoundingClientRect(), width = document.documentElement.clientWidth;
    const x = at?.clientX ?? box.left + box.width / 2, y = at?.clientY ?? box.top;
    tip.style.left = '0';
    tip.style.left = `${scrollX + Math.max(4, Math.min(x - tip.offsetWidth / 2, width - tip.offsetWidth - 4))}px`;
    tip.style.top = `${scrollY + (y > tip.offsetHeight + 16 ? y - tip.offsetHeight - 12 : y + 24)}px`;
}

// Markers are small, so the nearest one within reach counts.
function point(event) {
    const picture = event.target.closest('.plot, .grid');
    let nearest = null, reach = 16;
    for (const mark of picture ? marksOf(picture) : []) {
        if (mark.tagName !== 'use') continue;
        const box = mark.getBoundingClientRect();
        const distance = Math.hypot(box.left + box.width / 2 - event.clientX, box.top + box.height / 2 - event.clientY);
        if (box.width > 0 && distance < reach) [nearest, reach] = [mark, distance];
    }
    show(nearest ?? event.target.closest('[data-tip]'), nearest ? null : event);
}
addEventListener('pointermove', point);
addEventListener('pointerdown', point);

addEventListener('keydown', event => {
    if (event.key === 'Escape' || event.key === 'Tab') show(null);
    let step = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[event.key];
    if (!step || !event.target.matches('.plot, .grid')) return;
    event.preventDefault();
    const marks = marksOf(event.target).filter(isShown), at = marks.indexOf(current);
    if (at >= 0 && current.tagName === 'TD' && /Up|Down/.test(event.key))
        step *= marks.filter(mark => mark.parentNode === current.parentNode).length;
    const next = marks[at < 0 ? 0 : at + step] ?? marks[at];
    next?.scrollIntoView({block: 'nearest', inline: 'nearest'});
    show(next);
});

// The link becomes one to plain SVG, and a plot that the page has only as a file is shown.
async function unpack(link) {
    link.download = link.download.replace(/\.gz$/, '');
    const svg = await new Response((await fetch(link.href)).body.pipeThrough(new DecompressionStream('gzip'))).text();
    link.href = URL.createObjectURL(new Blob([svg], {type: 'image/svg+xml'}));
    link.textContent = 'Save as SVG';
    const note = link.closest('figure').querySelector('.packed');
    if (note) note.outerHTML = svg.replace(/<defs>.*<\/defs>/s, '');
}

const stripOf = part => part.dataset.strip.split(',').map(Number);

// Works out how to move a plot's parts up over its hidden strips, and returns a function that does it.
function planClosing(plot) {
    const isHidden = part => getComputedStyle(part).display === 'none';
    const gaps = [...plot.querySelectorAll('[data-strip]:not([data-key])')].filter(isHidden).map(stripOf);
    const slots = [...plot.querySelectorAll('[data-key]')], entries = slots.filter(entry => !isHidden(entry));
    if (entries.length < slots.length)
        gaps.push([entries.length ? stripOf(slots[entries.length - 1])[1] : stripOf(slots[0])[0], stripOf(slots.at(-1))[1]]);
    if (gaps.length === 0 && !plot.dataset.height) return () => {};
    const lift = y => gaps.reduce((to, [top, bottom]) => to - Math.max(0, Math.min(y, bottom) - top), y);
    const moves = entries.map((entry, i) =>
        [entry, slots[i].dataset.key - entry.dataset.key, lift(stripOf(slots[i])[0]) - stripOf(entry)[0], 1]);
    for (const part of plot.querySelectorAll('[transform], path, polygon')) {
        if (part.closest('[data-key]')) continue;
        const {y, height} = part.hasAttribute('transform') ? {y: part.transform.baseVal[0].matrix.f, height: 0} : part.getBBox();
        const scale = height ? (lift(y + height) - lift(y)) / height : 1;
        moves.push([part, 0, lift(y) - y * scale, scale]);
    }
    return () => {
        for (const [{style}, x, y, scale] of moves) {
            Object.assign(style, {translate: `${x}px ${y}px`, scale: `1 ${scale}`});
            style.vectorEffect = scale < 0.99 ? 'non-scaling-stroke' : '';
        }
        const {width, height} = plot.viewBox.baseVal;
        plot.dataset.height ||= height;
        plot.setAttribute('viewBox', `0 0 ${width} ${lift(Number(plot.dataset.height))}`);
    };
}

// All is measured before anything moves.
function closeGaps(scope, unseen = 'details:not([open])') {
    const plots = [...scope.querySelectorAll('.plot')].filter(plot => !plot.closest(unseen));
    for (const close of plots.map(planClosing)) close();
}

// A workload is unpacked whole when it opens, as printing cannot wait for that.
async function preparePlots(scope) {
    const links = [...scope.querySelectorAll('.file[download$=gz]')];
    await Promise.all(links.filter(link => !link.closest('.workload:not([open])')).map(unpack));
    closeGaps(scope);
}
preparePlots(document);
addEventListener('toggle', event => preparePlots(event.target), true);
addEventListener('beforeprint', () => closeGaps(document, '.workload:not([open])'));
const picker = document.querySelector('.picker');
picker?.addEventListener('change', () => closeGaps(document));
picker?.addEventListener('reset', () => {
    for (const box of picker.querySelectorAll(':checked')) box.checked = false;
    closeGaps(document);
});

const reveal = hash => document.getElementById(hash.slice(1))?.setAttribute('open', '');
addEventListener('click', event => reveal(event.target.closest('a[href^="#"]')?.hash ?? ''));
reveal(location.hash);
