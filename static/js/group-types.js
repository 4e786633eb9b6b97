// The shapes of what a group's page receives, for the type checker.

/**
 * A resource, as dashboard/live/feed.py sends it.
 * @typedef {object} Row
 * @property {string} id
 * @property {string} name
 * @property {string} action
 * @property {string} state
 * @property {string} role
 * @property {string} reason
 * @property {string} paused_at
 * @property {number} revision
 * @property {boolean} tainted
 * @property {string | null} created_at
 * @property {string} [drained_at]
 * @property {{summary: string} | null} drift
 * @property {{until: string | null} | null} wait
 * @property {{min: number, size: number, max: number} | null} sizing
 * @property {{zone?: string, is_protected?: boolean, is_named?: boolean, canary_of?: number}} [member_state]
 * @property {{assessment?: {down?: string[]}, canary?: Canary}} [group_state]
 */

/**
 * @typedef {object} Canary
 * @property {number} command
 * @property {string} [baking_since]
 * @property {boolean} [awaits_approval]
 * @property {boolean} [has_passed]
 * @property {boolean} [has_failed]
 */

/**
 * The answer of `scaling` in dashboard/views/groups.py.
 * @typedef {object} Scaling
 * @property {string} explanation
 * @property {string | null} evaluated_at
 * @property {string | null} retry_at
 * @property {string[]} healthy
 * @property {number | null} stable_revision
 * @property {Rule[]} rules
 * @property {Decision[]} decisions
 * @property {boolean} has_more
 */

/**
 * @typedef {Record<"id" | "name" | "kind" | "effect" | "status" | "query", string>
 *   & {moment: {label: string, time: string} | null, reads_the_cloud?: boolean}} Rule
 * @typedef {Record<"time" | "what" | "why" | "by" | "result" | "outcome" | "cause", string> & {key: number}} Decision
 */

/**
 * The answer of `chart` in dashboard/views/groups.py. Times are Unix seconds.
 * @typedef {object} Chart
 * @property {string} range
 * @property {string} target
 * @property {string[]} targets
 * @property {number} until
 * @property {Record<string, (number | null)[]>} series
 * @property {{from: number, to: number, outcome: string}[]} rollouts
 * @property {number[]} replacements
 */

export {};
