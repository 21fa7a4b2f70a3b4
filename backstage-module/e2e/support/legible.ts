import { expect, type Locator, type Page } from '@playwright/test';

/** Lists the text under an element whose contrast is below 4.5. It runs in the browser. */
function faintText(root: Element): string[] {
  const paint = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
  // Painting the layers lets the browser blend them, in whatever notation they come.
  function luminance(layers: string[]): number {
    for (const colour of ['white', ...layers]) {
      paint.fillStyle = colour;
      paint.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data]
      .map(value => value / 255)
      .map(value => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  }
  return [...root.querySelectorAll('*')].flatMap(element => {
    const own = [...element.childNodes].filter(node => node instanceof Text);
    const text = own.map(node => node.data).join('');
    // What is disabled is meant to be faint.
    const exempt = element.closest('[data-disabled], :disabled');
    if (!text.trim() || exempt || !element.checkVisibility()) return [];
    const behind: string[] = [];
    for (let layer: Element | null = element; layer; layer = layer.parentElement) {
      behind.unshift(getComputedStyle(layer).backgroundColor);
    }
    const [a, b] = [behind, [...behind, getComputedStyle(element).color]].map(luminance);
    const contrast = (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
    return contrast < 4.5 ? [`${text}: ${contrast.toFixed(2)}`] : [];
  });
}

/**
 * Checks that all text in a part of the page can be read, in the dark theme and in the light. A
 * change of theme starts the page afresh, so a part such as a dialog needs a way to open it.
 */
export async function expectLegible(part: Locator, open?: () => Promise<void>) {
  const page = part.page();
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('body')).toHaveAttribute('data-theme-mode', colorScheme);
    await open?.();
    // What is still loading has no text to be faint.
    await expect(part.getByRole('progressbar', { name: 'Loading' })).toHaveCount(0);
    await expect.poll(() => part.evaluate(faintText)).toEqual([]);
    await keepPicture(page, colorScheme);
  }
}

/** Checks a dialog or a form in both themes, on a phone and on a desk, where it is left open. */
export async function expectUsable(part: Locator, open: () => Promise<void>) {
  const page = part.page();
  const controls = part.locator('input, textarea, select, button');
  const offScreen = (all: Element[]) =>
    all
      .filter(control => control.getBoundingClientRect().right > window.innerWidth)
      .map(control => control.outerHTML);
  await expectLegible(part, async () => {
    await open();
    await page.setViewportSize({ width: 390, height: 900 });
    await expect.poll(() => controls.evaluateAll(offScreen)).toEqual([]);
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await keepPicture(page, 'phone');
    await page.setViewportSize({ width: 1280, height: 900 });
    await expect.poll(() => controls.evaluateAll(offScreen)).toEqual([]);
  });
}

/** For whoever wants to look as well, and names a folder in RIGGER_SHOTS. */
async function keepPicture(page: Page, label: string) {
  const folder = process.env.RIGGER_SHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${Date.now()}-${label}.png` });
}
