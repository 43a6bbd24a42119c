import { useState, type ReactNode } from 'react';

export function Newsletter(): ReactNode {
  const [message, setMessage] = useState('');

  async function subscribe(form: FormData): Promise<void> {
    const response = await fetch('/api/subscribers', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ list: 'new-teas', address: form.get('address') }),
    });
    setMessage(response.ok ? 'Subscribed' : 'Something went wrong');
  }

  return (
    <form className="newsletter" action={subscribe}>
      <label>
        Hear of new teas
        <input name="address" type="email" required defaultValue="you@example.com" />
      </label>
      <button type="submit">Subscribe</button>
      <p role="status">{message}</p>
    </form>
  );
}
