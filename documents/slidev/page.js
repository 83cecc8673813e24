// Runs inside Slidev's page: swaps the deck, shows one slide, and reports where its text and pictures lie.
window.slideproof = (() => {
  const SETTLE_MS = 20000
  const UNSEEN = 'style, script, .katex-mathml, .slidev-code-copy, .sr-only'
  const frame = () => new Promise(requestAnimationFrame)
  const edges = rect => [rect.left, rect.top, rect.right, rect.bottom]
  const union = boxes => [0, 1, 2, 3].map(side => (side < 2 ? Math.min : Math.max)(...boxes.map(box => box[side])))
  const common = (a, b) => a.map((edge, side) => (side < 2 ? Math.max : Math.min)(edge, b[side]))
  let deck, sources, ErrorLayout
  let errors = []
  let unknown = []

  async function start(errorLayout, fontSheets) {
    await Promise.all(fontSheets.map(sheet => import(sheet)))
    // Else the browser records a visit and repaints its own window for each slide.
    history.pushState = history.replaceState = () => {}
    Object.defineProperty(document, 'title', { value: '', writable: true })
    deck = (await import('/@slidev/slides')).slides
    ErrorLayout = (await import(errorLayout)).default
    const { config } = document.querySelector('#app').__vue_app__
    config.errorHandler = error => errors.push(String(error?.message ?? error))
    config.warnHandler = message => unknown.push(...message.match(/(?<=^Failed to resolve component: )\S+/) ?? [])
    document.head.append(Object.assign(document.createElement('style'), {
      textContent: '* { animation-duration: 0s !important; animation-delay: 0s !important; caret-color: transparent }',
    }))
  }

  async function replace(next) {
    sources = next.sources
    await Promise.all(Object.values(sources).map(async source => {
      try {
        if (!source.error) source.component = (await import(source.url)).default
      } catch (error) {
        source.error = String(error.message)
      }
    }))
    __slidev__.nav.printRange = []
    await __slidev__.nav.go(1)
    deck.value = next.metas.map((slide, index) => {
      const no = index + 1
      const { layout, clicks, class: classes } = slide.frontmatter
      const meta = { layout, clicks, class: classes, slide: { ...slide, index, no } }
      return { no, meta, load() {}, component: sources[no]?.component ?? ErrorLayout }
    })
  }

  const restyle = sheets => Promise.all(sheets.map(sheet => import(sheet))).then(() => {})

  async function show(no) {
    errors = sources[no].error ? [sources[no].error] : []
    unknown = []
    __slidev__.nav.printRange = [no]
    await __slidev__.nav.go(no)
    await frame()
    const slide = document.querySelector(`[data-slidev-no="${no}"]`)
    if (!slide) return { errors: [errors[0] ?? 'the slide did not appear'], unknown, items: [] }
    await settle(slide)
    for (const failed of slide.querySelectorAll('.katex-error, pre[border~="red"]')) errors.push(failed.title || failed.textContent)
    return { errors, unknown: [...new Set(unknown)], items: errors.length ? [] : [...texts(slide), ...pictures(slide)] }
  }

  async function settle(slide) {
    const drawing = () => [...slide.querySelectorAll('.mermaid')].some(host => !host.shadowRoot?.querySelector('svg'))
    for (const end = Date.now() + SETTLE_MS; drawing() && Date.now() < end;) await frame()
    const backdrops = [...slide.querySelectorAll('[style*="url("]')]
      .flatMap(element => [...element.style.backgroundImage.matchAll(/url\("(.*?)"\)/g)])
      .map(([, src]) => Object.assign(new Image(), { src }))
    await Promise.allSettled([...slide.querySelectorAll('img'), ...backdrops].map(image => image.decode()))
    slide.getBoundingClientRect() // layout starts the loading of fonts
    await document.fonts.ready
  }

  /** The part of the page in which an element's ancestors, short of the slide itself, let it be seen. */
  function windowOf(element, slide) {
    let box = [-1e6, -1e6, 1e6, 1e6]
    for (let parent = element; parent !== slide; parent = parent.parentElement) {
      if (getComputedStyle(parent).overflow !== 'visible') box = common(box, edges(parent.getBoundingClientRect()))
    }
    return box
  }

  const visible = element => !element.closest(UNSEEN) && element.checkVisibility({ opacityProperty: true, visibilityProperty: true })

  function blockOf(element) {
    element = element.closest('.katex, svg')?.parentElement ?? element
    while (/^(inline|contents)/.test(getComputedStyle(element).display)) element = element.parentElement
    return element
  }

  function texts(slide) {
    const blocks = new Map()
    const range = document.createRange()
    const walker = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT)
    while (walker.nextNode()) {
      const node = walker.currentNode
      if (!node.data.replaceAll('\u200b', '').trim() || !visible(node.parentElement)) continue
      range.selectNodeContents(node)
      const lines = [...range.getClientRects()].filter(rect => rect.width && rect.height).map(edges)
      const block = blockOf(node.parentElement)
      if (lines.length) blocks.set(block, [...blocks.get(block) ?? [], { node, lines }])
    }
    return [...blocks].map(([block, runs]) => {
      const longest = runs.reduce((a, b) => (b.node.data.trim().length > a.node.data.trim().length ? b : a)).node.parentElement
      const scale = block.offsetWidth ? block.getBoundingClientRect().width / block.offsetWidth : 1
      const lines = runs.flatMap(run => run.lines)
      return {
        kind: 'text',
        name: runs.map(run => run.node.data).join(' ').replace(/\s+/g, ' ').trim(),
        box: union(lines),
        window: windowOf(block, slide),
        lines,
        size: parseFloat(getComputedStyle(longest.closest('.katex') ?? longest).fontSize) * scale,
      }
    })
  }

  function pictures(slide) {
    return [...slide.querySelectorAll('img, .mermaid, video, canvas')].filter(visible).map(element => {
      const drawn = element.shadowRoot?.querySelector('svg') ?? element
      const { naturalWidth: width = 0, naturalHeight: height = 0 } = element
      const fit = getComputedStyle(element).objectFit
      let box = edges(drawn.getBoundingClientRect())
      if (width && height && (fit === 'contain' || fit === 'scale-down')) {
        const scale = Math.min((box[2] - box[0]) / width, (box[3] - box[1]) / height, fit === 'contain' ? Infinity : 1)
        const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
        box = [x - width * scale / 2, y - height * scale / 2, x + width * scale / 2, y + height * scale / 2]
      }
      return {
        kind: 'picture',
        name: element.getAttribute('src')?.slice(0, 200) ?? 'diagram',
        box,
        window: windowOf(element.parentElement, slide),
        missing: element.tagName === 'IMG' && !width,
        stretch: width && height && fit === 'fill' ? (element.clientWidth / element.clientHeight) / (width / height) || 1 : 1,
      }
    })
  }

  return { start, replace, restyle, show }
})()
