import express, { type ErrorRequestHandler } from 'express';
import { estimateDelivery } from './delivery.ts';
import { subscribe } from './newsletter.ts';
import { createOrder } from './orders.ts';

const port = Number(process.env.API_PORT ?? 3001);

const reportError: ErrorRequestHandler = (error: Error, _request, response, _next) => {
  console.error(error.stack);
  response.status(500).json({ error: 'Internal Server Error' });
};

const app = express();
app.use(express.json());

app.get('/api/delivery', (_request, response) => {
  response.json(estimateDelivery(new Date()));
});

app.post('/api/orders', (request, response) => {
  response.status(201).json(createOrder(request.body));
});

app.post('/api/subscribers', (request, response) => {
  subscribe(request.body.list, request.body.address);
  response.status(201).end();
});

app.use(reportError);

app.listen(port, '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`API listening on http://127.0.0.1:${port}`);
});
