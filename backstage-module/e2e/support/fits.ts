import { expect, type Locator } from '@playwright/test';

/** Lists the text under an element that is off the screen or broken within a word. It runs in the browser. */
function misfits(root: Element): string[] {
  const found: string[] = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const parent = node.parentElement!;
    // A log scrolls sideways by design, and a narrow table's headings are only for screen readers.
    if (!parent.checkVisibility() || parent.closest('[role=log], .bui-TableHeader')) continue;
    for (const { 0: word, index } of node.textContent!.matchAll(/[\p{L}\p{N}_]+/gu)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const boxes = [...range.getClientRects()].filter(({ width }) => width > 1);
      if (new Set(boxes.map(({ top }) => Math.round(top))).size > 1) found.push(`broken: ${word}`);
      if (boxes.some(({ right }) => right > window.innerWidth)) found.push(`cut off: ${word}`);
    }
  }
  const { scrollWidth } = document.documentElement;
  return scrollWidth > window.innerWidth ? [...found, `the page is ${scrollWidth} px wide`] : found;
}

/** Checks that a part of the page can be read on a phone with no scrolling sideways. */
export async function expectFits(part: Locator) {
  await expect(part).toBeVisible();
  await expect.poll(() => part.evaluate(misfits)).toEqual([]);
}
