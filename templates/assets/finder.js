// Finds and ranks pages with Pagefind, for search.js. The index holds whole words, respelled by web/spellings.py.
// Pagefind matches a word in quotes exactly. Without quotes it also matches longer words, or failing that a shorter one.

const MOST_WORDS_JOINED = 5;
const ids = (results) => new Set(results.map(({ id }) => id));
// As Pagefind compares words: without case, accents or punctuation.
const bare = (text) => text.toLowerCase().normalize("NFD").replace(/[^\p{L}\p{N}\s]/gu, "");
// Words and signs, each between spaces. A hyphen counts as a space.
const spaced = (text) => ` ${text} `.toLowerCase().replace(/[\p{L}\p{N}]+/gu, " $& ").replace(/[\s\p{Pd}"“”]+/gu, " ");
// The start that a word shares with its other forms, so that "reviewers" leads to "reviewer".
const stem = (word) => word.replace(/^(.{4,}?)(ies|ied|ing|ed|e?s|e|y)$|^(.{2}[^s])s$/, "$1$3");

// Each way to write these words with or without a space between them. To Pagefind, "first-time" is "firsttime".
function joinings([first, ...rest]) {
  if (!rest.length) return [first];
  return joinings(rest).flatMap((end) => [`${first} ${end}`, first + end]);
}

// The same for a long phrase, in which only one pair at a time is joined.
function fewJoinings(words) {
  return words.map((_, joined) => words.map((word, index) => (index && index !== joined ? ` ${word}` : word)).join(""));
}

export async function openIndex(folder, attempt) {
  const [pagefind, { parts, spellings, unspaced, codeSign, gap }] = await Promise.all([
    import(`${folder}pagefind.js?${attempt}`),
    fetch(`${folder}settings.json?${attempt}`).then((response) => response.json()),
  ]);
  await Promise.all(parts.map((part) => pagefind.mergeIndex(`${folder.pathname}${part}`))); // a large site has several
  const results = async (term, filters) => (await pagefind.search(term, { filters })).results;
  const isUnspaced = (word) => new RegExp(unspaced, "u").test(word);

  // The words of one term of a query: "first-time" has two, and "脆弱性" has three.
  function wordsOf(term) {
    const respelled = term.replace(/\b[cf]#|\bc\+\+|\P{ASCII}/gu, (each) => spellings[each] ?? each);
    const parted = respelled.replace(new RegExp(codeSign, "g"), " ").replace(new RegExp(unspaced, "gu"), " $& ");
    const pieces = parted.split(/[\s\p{Pd}/]+/u);
    return pieces.map((piece) => piece.replace(/[^\p{L}\p{N}\p{M}_]|\u0338/gu, "")).filter(Boolean);
  }

  function asWritten(text) {
    const joined = text.replace(new RegExp(`${gap.trim()}(</mark>)? ?`, "g"), "$1");
    return Object.entries(spellings).reduce((all, [written, indexed]) => all.replaceAll(indexed, written), joined);
  }

  // The pages that have the words of these terms in a row.
  async function withPhrase(terms) {
    const words = terms.flat();
    const asTyped = terms.map((term) => term.join("")).join(" ");
    const others = words.length > MOST_WORDS_JOINED ? fewJoinings(words) : joinings(words);
    const phrases = words.some(isUnspaced) ? [words.join(" ")] : new Set([asTyped, ...others]);
    return (await Promise.all([...phrases].map((phrase) => results(`"${phrase}"`)))).flat();
  }

  // Whether any word of the site starts so. If none does, Pagefind answers "typescript" with "type".
  async function startsAWord(start) {
    const [best] = await results(start);
    return Boolean(best) && bare((await best.data()).content).includes(bare(start));
  }

  // The pages that have a longer word, or another ending, for each term.
  async function nearMatches(terms, exact) {
    if (terms.flat().some(isUnspaced)) return [];
    const missing = terms.filter((_, index) => !exact[index].length).flat();
    const known = await Promise.all(missing.map((word) => startsAWord(stem(word))));
    return known.every(Boolean) ? results(terms.flat().map(stem).join(" ")) : [];
  }

  async function named(query) {
    const words = query.replaceAll('"', " ").trim().replace(/^[/$@]/, "").split(/\s+/);
    const name = words.join("-");
    const names = words.length > 1 ? [name, name.replace(/s$/, "")] : [name];
    return (await Promise.all(names.map((each) => results(null, { name: each })))).flat();
  }

  // The groups of results, best first: the name, the phrase, all the words, and near matches.
  async function groupsOf(query) {
    const terms = query.split(/[\s"“”]+/).map(wordsOf).filter((words) => words.length);
    if (!terms.length) return [];
    const isQuoted = /^["“][^"“”]+["”]$/.test(query);
    const [names, scored, phrase, ...exact] = await Promise.all([
      named(query),
      results(terms.flat().join(" ")),
      terms.length > 1 ? withPhrase(terms) : [],
      ...terms.map((term) => withPhrase([term])),
    ]);
    // A search in quotes has no useful scores, so its results take the order of the one without.
    const places = new Map(scored.map(({ id }, place) => [id, place]));
    const placeOf = ({ id }) => places.get(id) ?? scored.length;
    const ranked = (group) => group.toSorted((a, b) => placeOf(a) - placeOf(b));
    if (isQuoted) return [names, ranked(terms.length > 1 ? phrase : exact[0])];
    const sets = exact.map(ids);
    const candidates = terms.length > 1 ? [...scored, ...exact[0]] : exact[0]; // `scored` marks every word
    const withAll = candidates.filter(({ id }) => sets.every((set) => set.has(id)));
    return [names, ranked(phrase), ranked(withAll), await nearMatches(terms, exact)];
  }

  function described(page, isNear) {
    // An excerpt from the top of a page starts with the title, or its end.
    const opening = page.excerpt.replace(/<\/?mark>/g, "").split(". ")[0];
    const titleWords = ` ${page.meta.title}`.endsWith(` ${opening}`) ? opening.split(" ").length : 0;
    return {
      path: page.raw_url.replace(/(\/|\.folder\.html)$/, "/index.html"),
      title: asWritten(page.meta.title),
      excerpt: asWritten(page.excerpt.split(" ").slice(titleWords).join(" ")),
      status: page.filters.status?.[0],
      isNear,
    };
  }

  // The best `most` pages, and how many match exactly or nearly. Excluded personas close each group.
  async function find(query, most, isLatest) {
    const [excluded, [names = [], phrase = [], withAll = [], near = []]] = await Promise.all([
      results(null, { status: "excluded" }).then(ids),
      groupsOf(query.trim().toLowerCase().normalize("NFC")),
    ]);
    if (!isLatest()) return undefined; // Pagefind keeps one excerpt for each page, which an old query would replace
    const found = new Map();
    for (const group of [names, phrase, withAll, near]) {
      for (const result of group.sort((a, b) => excluded.has(a.id) - excluded.has(b.id))) {
        if (!found.has(result.id)) found.set(result.id, result);
      }
    }
    const exact = ids([...names, ...phrase, ...withAll]);
    const best = await Promise.all([...found.values()].slice(0, most).map(async ({ id, data }) => ({ ...(await data()), id })));
    // To Pagefind, "It fails. Open it" has the phrase "fails open". Pages that have it as typed go before those.
    const [nameIds, phraseIds] = [ids(names), ids(phrase)];
    const leads = ({ id, content }) => nameIds.has(id) || (phraseIds.has(id) && spaced(asWritten(content)).includes(spaced(query)));
    const pages = [...new Set([...best.filter(leads), ...best])].map((page) => described(page, !exact.has(page.id)));
    return { pages, exact: exact.size, near: found.size - exact.size };
  }

  return { find, close: pagefind.destroy };
}
