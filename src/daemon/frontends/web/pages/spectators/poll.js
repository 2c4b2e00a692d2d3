// Asks for an address again and again, and keeps the broadcast's time.

const POLL_MS = 2000;

/** The broadcast's time is this far ahead of the page's own. */
let offset = 0;
let [isAnswered, lastAnswer] = [true, 0];

/** Returns the moment that the delayed broadcast has reached. It stands still while there is no answer. */
export const shownTime = () => (isAnswered ? performance.now() : lastAnswer) + offset;

/**
 * @template T
 * @param {string} address
 * @param {(data: T | null) => void} show This gets null if there is nothing at the address.
 * @param {(isConnected: boolean) => void} [onTry]
 * @returns {() => void} This stops it.
 */
export function poll(address, show, onTry) {
  let [etag, isStopped] = ["", false];
  const ask = async () => {
    const reply = await fetch(address, { cache: "no-store", headers: etag ? { "if-none-match": etag } : {}, signal: AbortSignal.timeout(5 * POLL_MS) });
    if (!reply.ok && reply.status !== 304 && reply.status !== 404) throw new Error(reply.statusText);
    const [time, data] = [reply.headers.get("boardkeeper-time"), reply.ok ? await reply.json() : null];
    lastAnswer = performance.now();
    // A small difference is only the network's, and would make the seconds stumble.
    if (time && Math.abs(Number(time) - lastAnswer - offset) > 700) offset = Number(time) - lastAnswer;
    if (reply.status === 304 || isStopped) return;
    etag = reply.headers.get("etag") ?? "";
    show(data);
  };
  const again = async () => {
    if (isStopped) return;
    isAnswered = await ask().then(() => true, () => false);
    onTry?.(isAnswered);
    setTimeout(again, POLL_MS);
  };
  again();
  return () => {
    isStopped = true;
  };
}
