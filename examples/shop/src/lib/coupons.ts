const coupons: Record<string, { percentOff: number }> = {
  WELCOME10: { percentOff: 10 },
  HARVEST20: { percentOff: 20 },
};

export function discountFor(code: string): number {
  const coupon = coupons[code.trim().toUpperCase()];
  return coupon.percentOff;
}
