import type { JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { ApiKey, request } from '../api';
import { Notice } from '../parts';
import { linkTo } from '../place';
import { store, stored } from '../storage';
import { Desk } from './desk';

const LONGEST_NAME = 200;

/** An empty batch is refused either way, and the refusal says whether the key may send grades. */
function useMayGrade(): boolean | undefined {
  const key = useContext(ApiKey);
  const [mayGrade, setMayGrade] = useState<boolean>();
  useEffect(() => {
    void request('v1/outcomes', key, []).then(({ failure }) => setMayGrade(failure?.status !== 403));
  }, [key]);
  return mayGrade;
}

function NamePrompt({ onName }: { onName: (name: string) => void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    // So that one person is one source, however their keyboard composes a letter.
    const name = input
      .current!.value.toWellFormed()
      .normalize('NFC')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    if (!/^\.{0,2}$/.test(name)) onName(name);
  };
  return (
    <form class="card welcome narrow" onSubmit={submit}>
      <h2>Who is reviewing?</h2>
      <p>Your grades are recorded under this name. Use the same one on every device.</p>
      <label for="reviewer">Your name</label>
      <div class="field">
        <input ref={input} id="reviewer" autocomplete="name" maxLength={LONGEST_NAME} required />
        <button class="primary">Start</button>
      </div>
    </form>
  );
}

export function ReviewPage({
  tenant,
  pool,
  workload,
}: {
  tenant: string;
  pool: string;
  workload?: string;
}): JSX.Element {
  const [reviewer, setReviewer] = useState(() => stored('reviewer'));
  const mayGrade = useMayGrade();
  const changeName = (name: string | null): void => {
    store('reviewer', name);
    setReviewer(name);
  };
  return (
    <>
      <header class="heading">
        <a href={linkTo({ pool })}>← The pool's overview</a>
        <h1>
          Review <bdi>{pool}</bdi>
        </h1>
        {workload !== undefined && (
          <p>
            Only the workload <bdi>{workload}</bdi>. <a href={linkTo({ pool, view: 'review' })}>Review all</a>
          </p>
        )}
      </header>
      {mayGrade === false && (
        <Notice title="This key cannot send grades.">
          Reviewing needs a key with the scopes <code>read</code> and <code>outcome</code>. Make one with{' '}
          <code>calibrant keys create --scopes read,outcome</code>, and choose “Forget the key” to enter it.
        </Notice>
      )}
      {mayGrade && reviewer === null && <NamePrompt onName={changeName} />}
      {mayGrade && reviewer !== null && (
        <>
          <Desk key={workload} tenant={tenant} pool={pool} workload={workload} reviewer={reviewer} />
          <p>
            Reviewing as <bdi>{reviewer}</bdi>.{' '}
            <button onClick={() => changeName(null)}>Change the name</button>
          </p>
        </>
      )}
    </>
  );
}
