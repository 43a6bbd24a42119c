interface OrderInput {
  email: string;
  address: { zip: string };
  items: Record<string, number>;
}

interface Order extends OrderInput {
  id: number;
}

let nextId = 1001;

export function createOrder(input: OrderInput): Order {
  const zip = input.address.zip.trim();
  const email = input.email.trim().toLowerCase();
  return { id: nextId++, email, address: { zip }, items: input.items };
}
