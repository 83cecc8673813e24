// First on NODE_PATH, so that an unmodified script starts the browser that this machine has.
const playwright = require('../node_modules/playwright');

const launch = playwright.chromium.launch.bind(playwright.chromium);
const executablePath = process.env.SLIDEPROOF_CHROMIUM;
playwright.chromium.launch = (options) => launch(executablePath ? { ...options, channel: undefined, executablePath } : options);

module.exports = playwright;
