import { configure } from '@testing-library/react';

// By default each look that finds nothing prints the whole page, which costs more than the test.
configure({ asyncUtilTimeout: 50_000, getElementError: message => new Error(message ?? '') });

// Working out styles takes jsdom a quarter of a form's test, and only inline ones matter without a layout.
window.getComputedStyle = element => (element as HTMLElement).style;

// Answers come over real HTTP, at moments that no act() can enclose. The tests wait for what shows.
beforeEach(() => {
  Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: false });
});

// Material UI 4 calls findDOMNode, and misses the styles that `show` leaves out.
const NOISE = /findDOMNode is deprecated|This elevation .* is not implemented/;

beforeAll(() => {
  // eslint-disable-next-line no-console -- every other error is still printed
  const print = console.error;
  jest.spyOn(console, 'error').mockImplementation((...args) => {
    if (!args.some(arg => typeof arg === 'string' && NOISE.test(arg))) print(...args);
  });
});

// jsdom lays nothing out, and so lacks this.
Element.prototype.scrollIntoView = () => {};

// It lacks this too, which a menu needs.
Object.assign(globalThis, { CSS: { escape: (text: string) => text } });
