/** The media query of a phone, on which what stands side by side is stacked. */
export const NARROW = '@media (max-width: 700px)';
