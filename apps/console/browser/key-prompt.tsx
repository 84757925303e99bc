import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Failure } from './api';
import { store, stored } from './storage';

export const KEYS_FILE = '--file "${CALIBRANT_KEYS_FILE:-keys.json}"';

/** `fetch` throws on a header that holds anything else, which would pass for an outage. */
const FIT_FOR_A_HEADER = /^[!-~]+$/;

export const storedKey = (): string | null => stored('key', 'sessionStorage');
export const rememberKey = (key: string | null): void => store('key', key, 'sessionStorage');

function explain({ status, detail }: Failure): string {
  return status === 401 ? 'That key is wrong, or has been revoked.' : detail;
}

export function KeyPrompt({
  refusal,
  onKey,
}: {
  refusal?: Failure;
  onKey: (key: string) => void;
}): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [isMalformed, setMalformed] = useState(false);
  const complaint = isMalformed
    ? 'A key holds only ASCII characters, and no spaces.'
    : refusal && explain(refusal);
  useLayoutEffect(() => input.current?.focus(), []);

  const submit = (event: Event): void => {
    event.preventDefault();
    const key = input.current!.value.trim();
    if (FIT_FOR_A_HEADER.test(key)) onKey(key);
    else setMalformed(true);
  };
  return (
    <form class="card welcome narrow" onSubmit={submit}>
      <h1>Enter an API key</h1>
      <p>
        The console needs a key with the scope <code>read</code>, and to review also <code>outcome</code>. It
        keeps the key in this tab only.
      </p>
      <label for="key">API key</label>
      <div class="field">
        <input
          ref={input}
          id="key"
          type="password"
          autocomplete="off"
          required
          aria-describedby="complaint"
        />
        <button class="primary">Open</button>
      </div>
      <p id="complaint" role="alert" class="bad">
        {complaint}
      </p>
      <p>
        A key shows one tenant's pools, so make it for the tenant that your agents' keys have. In a clone's
        folder, with the service's file of keys, the first command names each key's tenant:
      </p>
      <pre tabIndex={0}>
        {`bin/calibrant.js keys list ${KEYS_FILE}\nbin/calibrant.js keys create --scopes read --tenant default ${KEYS_FILE}`}
      </pre>
    </form>
  );
}
