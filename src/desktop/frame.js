// One expression, whose value has the functions that frames.c calls in a frame.
// A form's fields shadow its properties, so `id` and `children` are never read.
(() => {
  const PIERCE = " >>> ";
  const INTERACTIVE = [
    ..."a button input select textarea details summary [onclick] [tabindex]".split(" "),
    ...("button link checkbox radio tab menuitem switch textbox combobox listbox option slider"
      + " spinbutton").split(" ").map((role) => `[role=${role}]`),
  ].join();
  const WORDLESS = "script, style, noscript, template, head";
  const BUTTONS = "input[type=submit], input[type=button], input[type=reset]";

  let kept = [];
  const keep = (element) => kept.push(element) - 1;
  const isFrame = (element) => element.matches("iframe, frame");
  const isDisabled = (element) => element.closest(":is(button, input, select, textarea, option):disabled, [aria-disabled=true]") !== null;
  const above = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

  function isShown(element, checkOpacity) {
    if (getComputedStyle(element).display === "contents") return isShown(above(element), checkOpacity);
    const { width, height } = element.getBoundingClientRect();
    return (width > 0 || height > 0) && element.checkVisibility({ checkOpacity, checkVisibilityCSS: true });
  }

  function* childrenOf(parent) {
    for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) yield child;
  }

  function* textsIn(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement ?? root.host;
      if (!parent.closest(WORDLESS)) yield [walker.currentNode.data, parent];
    }
  }

  function textOf(element, most) {
    let text = "";
    if (element.matches("input, textarea")) {
      const isQuiet = element.matches("[type=password], [type=checkbox], [type=radio]");
      text = (isQuiet ? "" : element.value) || element.placeholder;
    } else {
      for (const [piece, parent] of textsIn(element)) {
        if (parent.localName === "option" || getComputedStyle(parent).display === "contents" || parent.checkVisibility())
          text = (text + piece).replace(/\s+/g, " ");
        if (text.length > 2 * most) break;
      }
    }
    return [...text.replace(/\s+/g, " ").trim().slice(0, 2 * most)].slice(0, most).join("");
  }

  function stepTo(element) {
    const twins = [...childrenOf(element.parentNode)].filter((other) => other.localName === element.localName);
    return CSS.escape(element.localName) + (twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : "");
  }

  const byTestId = (id) => `[data-testid="${id.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, CSS.escape)}"]`;

  // The first of its names that leads to no earlier element.
  function selectorOf(element) {
    const root = element.getRootNode(), steps = [];
    const id = element.getAttribute("id"), testId = element.getAttribute("data-testid");
    const leadsHere = (name) => name && root.querySelector(name) === element;
    let name = [id && `#${CSS.escape(id)}`, testId && byTestId(testId)].find(leadsHere);
    if (!name) {
      let at = element;
      for (; at && at !== document.body; at = at.parentElement) steps.unshift(stepTo(at));
      name = steps.join(" > ");
      if (!leadsHere(name)) name = [...(at ? ["body"] : root.host ? [":host"] : []), ...steps].join(" > ");
    }
    return root.host ? selectorOf(root.host) + PIERCE + name : name;
  }

  function matchesIn(root, query) {
    if (query.text === undefined) return root.querySelectorAll(query.selector);
    const wanted = query.text.trim();
    const fits = (text) => query.fuzzy ? text.toLowerCase().includes(wanted.toLowerCase()) : text.trim() === wanted;
    const labels = [...textsIn(root), ...[...root.querySelectorAll(BUTTONS)].map((button) => [button.value, button])];
    return new Set(labels.filter(([text]) => fits(text)).map(([, element]) => element));
  }

  // Splits a selector at its first >>> outside quotes.
  function cut(selector) {
    for (const token of selector.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|>>>/g))
      if (token[0] === ">>>") return [selector.slice(0, token.index), selector.slice(token.index + 3)];
    return [selector];
  }

  // A root's own matches come first, so that a selector from inspect() finds its element again.
  function* search(root, query) {
    const [head, rest] = query.selector === undefined ? [] : cut(query.selector);
    if (rest !== undefined) document.createDocumentFragment().querySelector(cut(rest)[0]);
    for (const element of matchesIn(root, { ...query, selector: head })) {
      if (rest === undefined) yield { element };
      else if (isFrame(element)) yield { element, query: { selector: rest } };
      else if (element.shadowRoot) yield* search(element.shadowRoot, { selector: rest });
    }
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) yield* search(element.shadowRoot, query);
      else if (isFrame(element) && isShown(element)) yield { element, query };
    }
  }

  // Matches, and frames that may hold more. Hidden text comes last. A string is an error.
  function find({ query, wanted }) {
    const leads = [], hidden = [];
    kept = [];
    if (query.testId !== undefined) query = { selector: byTestId(query.testId) };
    try {
      for (const lead of search(document, query)) {
        const isLast = query.text !== undefined && !isShown(lead.element);
        (isLast ? hidden : leads).push(lead);
        if (!isLast && !lead.query && --wanted === 0) break;
      }
    } catch (error) {
      if (error.name !== "SyntaxError") throw error;
      return "The selector is not valid CSS";
    }
    return [...leads, ...hidden.slice(0, wanted)].map((lead) => ({ handle: keep(lead.element), query: lead.query }));
  }

  function placeWithin({ handle, place }) {
    const frame = kept[handle], box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
    const scale = box.width / frame.offsetWidth || 1;
    return {
      x: place.x + place.scale * (box.x + scale * (frame.clientLeft + parseFloat(style.paddingLeft))),
      y: place.y + place.scale * (box.y + scale * (frame.clientTop + parseFloat(style.paddingTop))),
      scale: place.scale * scale,
      prefix: place.prefix + selectorOf(frame) + PIERCE,
    };
  }

  function lineOf(element, place) {
    const box = element.getBoundingClientRect(), text = textOf(element, 80);
    const [x, y, width, height] = [place.x + place.scale * box.x, place.y + place.scale * box.y,
      place.scale * box.width, place.scale * box.height].map(Math.round);
    const role = element.getAttribute("role"), testId = element.getAttribute("data-testid");
    const flags = [
      element.matches(INTERACTIVE) && "interactive",
      element.matches(":disabled, [aria-disabled=true]") && "disabled",
      element.matches(":focus") && "focused",
      element.matches("input:checked") && "checked",
      role && `role=${role}`,
      testId && `testid=${testId}`,
    ].filter(Boolean).join(", ").replace(/\s+/g, " ");
    return `[${element.localName}] ${place.prefix}${selectorOf(element)}${text && ` — "${text}"`}${flags && ` (${flags})`} @ ${x},${y} ${width}x${height}`;
  }

  // Lines, and the handles of frames, until there is more than `room` for.
  function inspect({ handle, place, interactiveOnly, room }) {
    if (handle === null) kept = [];
    const entries = [], pending = [handle === null ? document.body ?? document.documentElement : kept[handle]];
    for (let element; room >= 0 && (element = pending.pop());) {
      const { display } = getComputedStyle(element);
      if (display === "none") continue;
      if (display !== "contents" && isShown(element, true)) {
        if (!interactiveOnly || element.matches(INTERACTIVE)) room -= entries[entries.push(lineOf(element, place)) - 1].length;
        if (isFrame(element)) entries.push(keep(element));
      }
      for (const child of [...childrenOf(element.shadowRoot), ...childrenOf(element)].reverse()) pending.push(child);
    }
    return entries;
  }

  function topAt(x, y) {
    let top = document.elementFromPoint(x, y);
    for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top;) top = inner;
    return top;
  }

  function isWithin(node, ancestor) {
    while (node && node !== ancestor) node = above(node);
    return node === ancestor;
  }

  // What keeps a click at that point of the page from the element; empty if nothing does.
  function obstacle({ handle, place, x, y }) {
    const element = kept[handle], top = topAt((x - place.x) / place.scale, (y - place.y) / place.scale);
    if (!top) return "lies outside the window";
    const passesOn = getComputedStyle(element).pointerEvents === "none" && top.matches(INTERACTIVE);
    const holdsItsText = top === element.getRootNode().host && element.querySelector("slot") !== null;
    if (isWithin(top, element) || top.closest("label")?.control === element || holdsItsText
      || (passesOn && isWithin(element, top))) return "";
    return `is covered by <${top.localName}> ${place.prefix}${selectorOf(top)}`;
  }

  // Where to click it, or why not.
  function aim({ handle, place, scrolls }) {
    const element = kept[handle], name = `<${element.localName}> "${textOf(element, 100)}"`;
    if (!isShown(element)) return { name, obstacle: "is hidden" };
    if (isDisabled(element)) return { name, obstacle: "is disabled" };
    if (scrolls) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const contents = new Range();
    contents.selectNodeContents(element);
    const box = element.getClientRects()[0] ?? contents.getBoundingClientRect();
    const middle = (from, to, most) => from < most && to > 0 ? (Math.max(from, 0) + Math.min(to, most)) / 2 : (from + to) / 2;
    const x = place.x + place.scale * middle(box.left, box.right, innerWidth);
    const y = place.y + place.scale * middle(box.top, box.bottom, innerHeight);
    return { name, x, y, obstacle: obstacle({ handle, place, x, y }) };
  }

  // Input is routed to frames by what was last drawn. A hidden window draws nothing.
  const drawn = () => new Promise((done) => {
    requestAnimationFrame(() => requestAnimationFrame(() => done(true)));
    setTimeout(done, 500, true);
  });

  // The handle of the frame that has it, or else whether it is surely not on a password.
  function focus() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    kept = [];
    if (element && isFrame(element)) return keep(element);
    return Boolean(element?.isContentEditable || element?.matches("textarea, select, body, input:not([type=password], [autocomplete*=password])"));
  }

  const windowInfo = () => `Title: ${document.title}\nURL: ${location.href}\nViewport: ${innerWidth}x${innerHeight}\nFocused: ${document.hasFocus()}`;

  function setHash({ path }) {
    location.hash = path.startsWith("#") ? path : `#${path}`;
    return drawn();
  }

  const address = () => location.href;

  return { element: ({ handle }) => kept[handle], find, placeWithin, inspect, obstacle, aim, drawn, focus, windowInfo, setHash, address };
})()
