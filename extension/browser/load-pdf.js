/**
 * A PDF in Base64, as {pdf}, from the browser's cache if that has it. Otherwise it gives {failure}.
 * It may run inside the tab, so it can use nothing from outside its own body.
 */
export async function loadPdf(url) {
  // With Base64's third on top, this fits in the server's 20 MiB.
  const MAX_BYTES = 14 << 20;
  const pieces = [];
  try {
    const reply = await fetch(url, { cache: "force-cache", credentials: "include", signal: AbortSignal.timeout(20_000) });
    const reader = reply.body.getReader();
    for (let size = 0, piece; (piece = (await reader.read()).value); ) {
      if ((size += piece.length) > MAX_BYTES) return reader.cancel().then(() => ({ failure: "pdfTooLarge" }));
      pieces.push(piece);
    }
  } catch {
    return { failure: "pdfGone" };
  }
  const file = new Blob(pieces);
  if (!(await file.slice(0, 1024).text()).includes("%PDF-")) return { failure: "pdfGone" };
  const reader = new FileReader();
  reader.readAsDataURL(file);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return { pdf: reader.result.slice(reader.result.indexOf(",") + 1) };
}
