export interface AgentBridgeProps {
  /** The server's `--ws-port`. Default: `NEXT_PUBLIC_AGENT_BRIDGE_PORT`, else 7333. */
  port?: number | string;
}

/** Lets an agent claim this tab while the app runs in development. It renders nothing, and in production is nothing. */
export declare const AgentBridge: (props: AgentBridgeProps) => null;
