// The programs that tests and benchmarks use, and where each comes from.
export interface Program {
  variable: string;
  /** Its other names, and places outside the PATH. */
  aliases?: string[];
  /** An older one is passed over, as is macOS's `java` when it only offers to install Java. */
  oldest?: { version: string; args: string[]; pattern: RegExp };
  debian?: string;
  conda?: string;
  /** The Go module that builds it. */
  go?: string;
  /** Debian packages to take it from without installing them, which would start a daemon on every interface. */
  unpacked?: string[];
}

export const PROGRAMS = {
  java: {
    variable: 'CALIBRANT_TEST_JAVA',
    debian: 'default-jre-headless',
    conda: 'openjdk',
    oldest: { version: '17', args: ['-version'], pattern: /version "([\d.]+)/ },
  },
  mvn: { variable: 'CALIBRANT_TEST_MVN', debian: 'maven', conda: 'maven' },
  'redis-server': {
    variable: 'CALIBRANT_TEST_REDIS_SERVER',
    debian: 'redis-server',
    conda: 'redis-server',
    oldest: { version: '7', args: ['--version'], pattern: /v=([\d.]+)/ },
  },
  openssl: { variable: 'CALIBRANT_TEST_OPENSSL', debian: 'openssl', conda: 'openssl' },
  python3: {
    variable: 'CALIBRANT_TEST_PYTHON',
    debian: 'python3-venv',
    conda: 'python',
    // Debian's Python has no ensurepip, and so makes no environment, until python3-venv is installed.
    oldest: {
      version: '3.11',
      args: ['-c', 'import ensurepip, sys; print(sys.version)'],
      pattern: /^([\d.]+)/,
    },
  },
  git: { variable: 'CALIBRANT_TEST_GIT', debian: 'git', conda: 'git' },
  // The manual's examples call it by name, so one in .cache would not do.
  curl: { variable: 'CALIBRANT_TEST_CURL', debian: 'curl' },
  wrk: { variable: 'CALIBRANT_TEST_WRK', debian: 'wrk' },
  vegeta: { variable: 'CALIBRANT_TEST_VEGETA', go: 'github.com/tsenart/vegeta/v12@v12.12.0' },
  chromium: {
    variable: 'CHROMIUM_PATH',
    debian: 'chromium',
    aliases: [
      'chromium-browser',
      'google-chrome',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
    ],
  },
  firefox: {
    variable: 'CALIBRANT_TEST_FIREFOX',
    debian: 'firefox-esr',
    aliases: ['firefox-esr', '/Applications/Firefox.app/Contents/MacOS/firefox'],
  },
  prometheus: { variable: 'CALIBRANT_TEST_PROMETHEUS', unpacked: ['prometheus'], conda: 'prometheus' },
  // Newer Debians give it a package of its own.
  promtool: {
    variable: 'CALIBRANT_TEST_PROMTOOL',
    unpacked: ['prometheus', 'promtool'],
    conda: 'prometheus',
  },
  helm: { variable: 'CALIBRANT_TEST_HELM', conda: 'kubernetes-helm' },
  kubectl: { variable: 'CALIBRANT_TEST_KUBECTL', conda: 'kubernetes-client' },
  'kube-apiserver': { variable: 'CALIBRANT_TEST_KUBE_APISERVER', conda: 'kubernetes-server' },
  etcd: { variable: 'CALIBRANT_TEST_ETCD', conda: 'etcd' },
  'docker-compose': { variable: 'CALIBRANT_TEST_DOCKER_COMPOSE', conda: 'docker-compose' },
  nginx: {
    variable: 'CALIBRANT_TEST_NGINX',
    conda: 'nginx',
    oldest: { version: '1.27.3', args: ['-v'], pattern: /nginx\/([\d.]+)/ },
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;
