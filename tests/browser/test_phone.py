"""At a phone's width, nothing runs off the screen, is cut short or lies over a control."""

import pytest

from dtviz.ui.shell.frame import PAGES

FAULTS = """() => {
    const drawing = '.frame, .js-plotly-plot, .dtviz-table, [data-testid=stDataFrame], .katex, svg';
    const kinds = '[data-testid=stMain] :is(.say, button, input, label, [data-testid=stAlert])';
    const seen = (one) => one.checkVisibility({ opacityProperty: true }) && one.offsetWidth > 1;
    const parts = [...document.querySelectorAll(kinds)].filter((one) => !one.closest(drawing) && seen(one));
    const faults = [];
    for (const one of parts) {
        const a = one.getBoundingClientRect();
        const note = (fault) => faults.push(`${fault}: ${one.innerText || one.outerHTML.slice(0, 80)}`);
        if (a.left < -1 || a.right > innerWidth + 1) note('off the screen');
        if (one.matches('.say, [data-testid=stAlert]') && a.width < 110 && a.height > 80) note('squeezed');
        const texts = [one, ...one.querySelectorAll('p')].filter((p) => p.matches('p'));
        if (texts.some((p) => p.scrollWidth > p.clientWidth + 1)) note('cut short');
        for (const other of parts.filter((other) => one.matches('.say') && other.matches('button'))) {
            const b = other.getBoundingClientRect();
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            if (across > 3 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3) note('overlap');
        }
    }
    return faults;
}"""


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_fits_a_phone(new_app, language):
    app = new_app(viewport={"width": 375, "height": 740}, has_touch=True)
    faults = {
        page: app.open(f"{page.replace('data', '')}?sample=penguins&lang={language}").page.evaluate(FAULTS)
        for page in PAGES
    }
    assert {page: found for page, found in faults.items() if found} == {}
