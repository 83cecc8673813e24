// Slidev's dev server and one Chromium page, kept warm. One JSON request a line on stdin, one reply a line on stdout.
//
// Vite's hot updates give no signal that they are over, so they are off. Slidev serves a slide by the end of its
// module's name, so each revision of the deck is imported under new names, and that import can be awaited.
import { createHash } from 'node:crypto'
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { stripVTControlCharacters } from 'node:util'
import { createServer, parser, resolveOptions } from '@slidev/cli'
import { chromium } from 'playwright-chromium'

const [executablePath, seconds] = process.argv.slice(2)
const timeout = seconds * 1000
const stage = import.meta.dirname // read-only, so Slidev works on a copy
const modules = realpathSync(join(stage, 'node_modules'))
const project = join(tmpdir(), 'deck')
const entry = join(project, 'slides.md')
mkdirSync(tmpdir())
symlinkSync(modules, join(tmpdir(), 'node_modules'))
const QUIET = { favicon: 'data:,', mcp: false, editor: false, record: false, wakeLock: false, routerMode: 'history' }
const SHOWS_POSITION = /\$(page|nav|slidev)|use(Nav|SlideContext)|slide-?(s-?total|current-?no)|<(toc|title-?renderer)/i
const SLIDE = /^\/@slidev\/slides\/\d+\/md/
const SHOWS_TITLES = /<(toc|title-?renderer)/i

const answer = process.stdout.write.bind(process.stdout)
process.stdout.write = process.stderr.write.bind(process.stderr) // Slidev's own chatter
const digest = (...parts) => createHash('sha256').update(JSON.stringify(parts)).digest('hex')
// A slide takes three frames to show and capture, and at 60 a second most of that is waiting.
const args = ['--disable-gpu', '--disable-frame-rate-limit', '--font-render-hinting=none']
const launching = chromium.launch({ executablePath, timeout, args })
let options, server, tab, setup, copied
let revision = 0

/** Read the deck again. Gives a key for each slide, which changes whenever its look may have. */
async function load({ source, assets, custom }) {
  if (assets !== copied) {
    rmSync(project, { recursive: true, force: true })
    cpSync(join(stage, 'deck'), project, { recursive: true })
    writeFileSync(join(project, 'package.json'), '{}')
    copied = assets
  }
  writeFileSync(entry, source)
  const loaded = options && await parser.load(options, entry, undefined, 'dev')
  if (loaded && setupOf(loaded, assets) === setup) {
    Object.assign(options.data, loaded, { features: options.data.features })
  } else {
    await start()
    tab = await openTab()
    setup = setupOf(options.data, assets)
  }
  revision++
  const { slides, markdownFiles, config } = options.data
  const errors = Object.values(markdownFiles).flatMap(file => file.errors ?? [])
    .map(error => [null, error.message.replaceAll(`${project}/`, '')])
  slides.forEach(({ source: { frontmatterDoc: yaml, frontmatterRaw: raw, start } }, index) => {
    const isSettings = !yaml?.errors.length && (yaml?.contents ? yaml.contents.constructor.name === 'YAMLMap' : !/^# /.test(raw))
    if (yaml && !isSettings) errors.push([index + 1, `line ${start + 2} starts front matter that is not YAML settings; a slide needs a blank line after ---`])
  })
  const keys = slides.map(({ content, frontmatter }, index) => {
    const position = custom || SHOWS_POSITION.test(content) ? [index, slides.length] : index === 0
    return digest(setup, content, frontmatter, position)
  })
  return { keys, errors, width: config.canvasWidth, height: Math.ceil(config.canvasWidth / config.aspectRatio) }
}

/** All that is fixed when the server starts. */
function setupOf({ headmatter, features, slides }, assets) {
  const { title, info, author, layout, class: _, ...settings } = headmatter
  const titles = slides.some(slide => SHOWS_TITLES.test(slide.content)) && slides.map(s => [s.title, s.level])
  const globalStyles = slides.map(slide => slide.content).filter(content => content.includes(':global'))
  return digest(assets, { theme: 'default', ...settings }, features.monaco, titles, globalStyles)
}

async function start() {
  setup = undefined
  await closeTab()
  await server?.close()
  options = await resolveOptions({ entry }, 'dev')
  options.data.features.katex = true // so that a first formula needs no restart
  Object.assign(options.data.config, QUIET, { preloadImages: false })
  Object.assign(options.utils.define, {
    __SLIDEV_HASH_ROUTE__: 'false',
    __SLIDEV_MEMORY_ROUTE__: 'false',
    __SLIDEV_FEATURE_EDITOR__: 'false',
    __SLIDEV_FEATURE_RECORD__: 'false',
    __SLIDEV_FEATURE_WAKE_LOCK__: 'false',
  })
  server = await createServer(options, {
    cacheDir: join(tmpdir(), 'vite'),
    logLevel: 'error',
    optimizeDeps: { noDiscovery: true },
    server: { host: '127.0.0.1', port: 0, watch: null, fs: { allow: [modules] } },
  })
  await server.listen()
}

async function openTab() {
  const origin = `http://127.0.0.1:${server.httpServer.address().port}`
  const page = await (await launching).newPage({ colorScheme: 'light', reducedMotion: 'reduce' })
  await page.routeWebSocket(/./, () => {})
  await page.route(url => url.origin !== origin, route => route.abort())
  // The application opens on an empty slide, so that no slide of the deck can keep it from starting.
  const titled = options.data.slides.some(slide => SHOWS_TITLES.test(slide.content))
  await page.route(url => SLIDE.test(url.pathname) || (!titled && url.pathname.includes('title-renderer')), route =>
    route.fulfill({ contentType: 'text/javascript', body: 'export default { render: () => null }' }))
  await page.addInitScript(readFileSync(join(stage, 'page.js'), 'utf8'))
  const broken = new Promise((_, reject) => {
    page.on('pageerror', reject)
    page.on('response', async response => {
      const { pathname, search } = new URL(response.url())
      if (response.status() >= 500) reject(new Error(await compileError(pathname + search) ?? `cannot load ${pathname}`))
    })
  })
  const opened = page.goto(`${origin}/1?print=true&range=1`, { timeout })
    .then(() => page.waitForFunction(() => window.__slidev__, null, { timeout }))
  await Promise.race([opened, broken])
  const errorLayout = `/@fs${options.clientRoot}/layouts/error.vue`
  await page.evaluate(urls => slideproof.start(...urls), [errorLayout, fontSheets()])
  return { page, devtools: await page.context().newCDPSession(page) }
}

async function closeTab() {
  await tab?.page.context().close()
  tab = undefined
}

/** Local copies of the web fonts that Slidev would fetch. */
function fontSheets() {
  const { webfonts, weights, provider } = options.data.config.fonts
  const folders = provider === 'none' ? [] : webfonts.map(name => name.toLowerCase().replaceAll(' ', '-'))
  const sheets = folders.flatMap(folder => weights.map(weight => join(modules, '@fontsource', folder, `${weight}.css`)))
  return sheets.filter(existsSync).map(sheet => `/@fs${sheet}`)
}

/** Compile these slides, and bring the utility classes up to date with them. */
async function prepare({ slides }) {
  const all = options.data.slides
  const wanted = all.map((_, index) => index + 1).filter(no => slides.includes(no) || all[no - 1].content.includes(':global'))
  const errors = await Promise.all(wanted.map(no => compileError(sourceOf(no))))
  const graph = server.environments.client.moduleGraph
  const sheets = [...graph.idToModuleMap.values()].filter(module => module.id.includes('/__uno'))
  const metas = all.map(({ frontmatter, title, level }) =>
    ({ title, level, frontmatter: { ...options.data.headmatter.defaults, ...frontmatter } }))
  const sources = Object.fromEntries(wanted.map((no, i) => [no, { url: sourceOf(no), error: errors[i] }]))
  await Promise.all(wanted.map(no => compileError(sourceOf(no, 'frontmatter')))) // it may name classes too
  await tab.page.evaluate(deck => slideproof.replace(deck), { metas, sources })
  sheets.forEach(sheet => graph.invalidateModule(sheet))
  await tab.page.evaluate(urls => slideproof.restyle(urls), sheets.map(sheet => `${sheet.url}?t=${Date.now()}`))
  return {}
}

function sourceOf(no, type = 'md') {
  return `${options.data.slides[no - 1].source.filepath}.${revision}.md__slidev_${no}.${type}`
}

async function compileError(url) {
  try {
    await server.environments.client.transformRequest(url)
  } catch (error) {
    return stripVTControlCharacters(error.message).split('\n')[0].replace(/ from "[^"]*__slidev_[^"]*"/, '')
  }
}

/** One slide's measurements, and its picture if `width` is given. */
async function shoot({ slide, width }) {
  const { canvasWidth, aspectRatio } = options.data.config
  const canvas = { width: canvasWidth, height: Math.ceil(canvasWidth / aspectRatio) }
  if (JSON.stringify(tab.page.viewportSize()) !== JSON.stringify(canvas)) await tab.page.setViewportSize(canvas)
  const facts = JSON.parse(await tab.page.evaluate(`slideproof.show(${slide}).then(JSON.stringify)`))
  if (!width) return { facts }
  const clip = { x: 0, y: 0, ...canvas, scale: width / canvasWidth }
  const { data } = await tab.devtools.send('Page.captureScreenshot', { clip, optimizeForSpeed: true })
  return { facts, png: data }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { verb, ...request } = JSON.parse(line)
  const reply = await { load, prepare, shoot }[verb](request).catch(error => ({ failure: String(error.message ?? error) }))
  answer(`${JSON.stringify(reply, (_, value) => value?.toWellFormed?.() ?? value)}\n`)
}
process.exit()
