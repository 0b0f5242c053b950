/** Whether the browser has no screen, and so nobody who looks at it. */
export const HEADLESS = navigator.userAgent.includes("Headless");
